#include <algorithm>

#include <ermine/model/plugin.hpp>

namespace ermine {

class Huber : public PointwiseLoss<Huber> {
 public:
  explicit Huber(Params& params)
      : delta_(params.real("delta", 1, positive,
                           "the residual at which it turns linear; on real data, by default, 1.345 robust "
                           "standard deviations")) {}

  [[nodiscard]] double value_at(double z, double y) const {
    return slope_at(z, y) * (z - y - slope_at(z, y) / 2);
  }
  [[nodiscard]] double slope_at(double z, double y) const { return std::clamp(z - y, -delta_, delta_); }
  [[nodiscard]] double curvature_at(double z, double y) const { return std::abs(z - y) <= delta_ ? 1 : 0; }

  [[nodiscard]] LossTraits traits() const override { return {.piecewise_quadratic = true, .width = "delta"}; }
  [[nodiscard]] std::vector<double> kinks(double y) const override { return {y - delta_, y + delta_}; }
  void prox(In z, In y, double step, Out result) const override {
    pointwise(z, y, result, [step, delta = delta_](double a, double b) {
      return a - step * std::clamp((a - b) / (1 + step), -delta, delta);
    });
  }

 private:
  double delta_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Huber, "u^2 / 2 for |u| <= delta, else delta |u| - delta^2 / 2, with u = y - z")
