#include <ermine/model/plugin.hpp>

namespace ermine {

struct SquaredHinge : PointwiseLoss<SquaredHinge> {
  static double shortfall(double z, double y) { return y * z < 1 ? 1 - y * z : 0; }
  static double value_at(double z, double y) { return square(shortfall(z, y)) / 2; }
  static double slope_at(double z, double y) { return -y * shortfall(z, y); }
  static double curvature_at(double z, double y) { return y * z < 1 ? 1 : 0; }

  [[nodiscard]] LossTraits traits() const override {
    return {.labels = Labels::binary, .piecewise_quadratic = true};
  }
  [[nodiscard]] std::vector<double> kinks(double y) const override { return {y}; }
  void prox(In z, In y, double step, Out result) const override {
    pointwise(z, y, result, [step](double a, double b) { return a - slope_at(a, b) * step / (1 + step); });
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::SquaredHinge, "max(0, 1 - y z)^2 / 2 for y = -1 or +1: a support vector machine")
