#include <ermine/model/plugin.hpp>

namespace ermine {

struct Poisson : PointwiseLoss<Poisson> {
  static double value_at(double z, double y) { return std::exp(z) - y * z; }
  static double slope_at(double z, double y) { return std::exp(z) - y; }
  static double curvature_at(double z, double /*y*/) { return std::exp(z); }

  [[nodiscard]] LossTraits traits() const override { return {.labels = Labels::count, .metric = "deviance"}; }
  void response(In z, Out result) const override { curvature(z, z, result); }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Poisson, "exp(z) - y z for counts y: Poisson regression")
