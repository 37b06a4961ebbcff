#include <algorithm>

#include <ermine/model/plugin.hpp>

/// Huber's loss with one fault, chosen by a parameter.
class WrongLoss : public ermine::PointwiseLoss<WrongLoss> {
 public:
  explicit WrongLoss(ermine::Params& params) : fault_(params.text("fault", "none", "which")) {}

  [[nodiscard]] double value_at(double z, double y) const {
    const double slope = std::clamp(z - y, -1.0, 1.0);
    return slope * (z - y - slope / 2) + (fault_ == "concave" ? std::sin(z) : 0);
  }
  [[nodiscard]] double slope_at(double z, double y) const {
    return std::clamp(z - y, -1.0, 1.0) * (fault_ == "slope" ? 1.01 : 1) +
           (fault_ == "concave" ? std::cos(z) : 0);
  }
  [[nodiscard]] double curvature_at(double z, double y) const {
    return std::abs(z - y) < 1 || fault_ == "curvature" ? 1 : 0;
  }
  [[nodiscard]] std::vector<double> kinks(double y) const override {
    return {y - 1, y + (fault_ == "kinks" ? 2 : 1)};
  }
  [[nodiscard]] ermine::LossTraits traits() const override { return {.decreasing = fault_ == "decreasing"}; }
  void prox(ermine::In z, ermine::In y, double step, ermine::Out result) const override {
    const std::size_t count = z.size() - (fault_ == "unwritten" ? 1 : 0);
    Loss::prox(z.first(count), y.first(count), fault_ == "prox" ? 2 * step : step, result.first(count));
  }

 private:
  std::string fault_;
};

ERMINE_PLUGIN(WrongLoss, "wrong on purpose")
