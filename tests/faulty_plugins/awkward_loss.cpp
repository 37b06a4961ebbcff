#include <algorithm>

#include <ermine/model/plugin.hpp>

/// Losses that the check before use could misjudge, chosen by a parameter. Only `absolute` and `false_trait`
/// are wrong.
class AwkwardLoss : public ermine::PointwiseLoss<AwkwardLoss> {
 public:
  explicit AwkwardLoss(ermine::Params& params) : shape_(params.text("shape", "huber", "which")) {}

  [[nodiscard]] double value_at(double z, double y) const {
    if (shape_ == "gamma") return y * std::exp(-z) + z;
    if (shape_ == "absolute") return std::abs(z - y);
    return slope_at(z, y) * (z - y - slope_at(z, y) / 2);
  }
  [[nodiscard]] double slope_at(double z, double y) const {
    if (shape_ == "gamma") return 1 - y * std::exp(-z);
    if (shape_ == "absolute") return std::copysign(1.0, z - y);
    return std::clamp(z - y, -1.0, 1.0);
  }
  [[nodiscard]] std::vector<double> kinks(double y) const override {
    return shape_ == "absolute" ? std::vector{y} : std::vector<double>();
  }
  [[nodiscard]] ermine::LossTraits traits() const override {
    return {.piecewise_quadratic = shape_ == "false_trait"};
  }

 private:
  std::string shape_;
};

ERMINE_PLUGIN(AwkwardLoss, "awkward on purpose")
