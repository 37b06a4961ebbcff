#include <ermine/model/plugin.hpp>

namespace ermine {

struct Logistic : PointwiseLoss<Logistic> {
  static double value_at(double z, double y) { return softplus(-y * z); }
  static double slope_at(double z, double y) { return -y * sigmoid(-y * z); }
  static double curvature_at(double z, double /*y*/) { return sigmoid_slope(z); }

  [[nodiscard]] LossTraits traits() const override { return {.labels = Labels::binary, .metric = "log_loss"}; }
  void response(In z, Out result) const override {
    pointwise(z, z, result, [](double a, double /*same*/) { return 2 * sigmoid(a) - 1; });
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Logistic, "log(1 + exp(-y z)) for y = -1 or +1: logistic regression")
