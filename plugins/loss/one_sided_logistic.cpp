#include <ermine/model/plugin.hpp>

namespace ermine {

struct OneSidedLogistic : PointwiseLoss<OneSidedLogistic> {
  static double value_at(double z, double y) { return softplus(y - z); }
  static double slope_at(double z, double y) { return -sigmoid(y - z); }
  static double curvature_at(double z, double y) { return sigmoid_slope(y - z); }

  [[nodiscard]] LossTraits traits() const override { return {.decreasing = true}; }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::OneSidedLogistic, "log(1 + exp(y - z)) for real y: only predictions below the label cost")
