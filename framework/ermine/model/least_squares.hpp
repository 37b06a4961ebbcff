#pragma once

#include <ermine/model/loss.hpp>

namespace ermine {

/// (z - y)^2 / 2, for where the framework itself needs a regression.
struct LeastSquares : PointwiseLoss<LeastSquares> {
  static double value_at(double z, double y) { return square(z - y) / 2; }
  static double slope_at(double z, double y) { return z - y; }
  static double curvature_at(double /*z*/, double /*y*/) { return 1; }

  [[nodiscard]] LossTraits traits() const override { return {.piecewise_quadratic = true, .metric = "mse"}; }
  void prox(In z, In y, double step, Out result) const override {
    pointwise(z, y, result, [step](double a, double b) { return b + (a - b) / (1 + step); });
  }
};

}  // namespace ermine
