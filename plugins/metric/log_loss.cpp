#include <ermine/model/plugin.hpp>

namespace ermine {

struct LogLoss : Metric {
  void error(const Loss& /*loss*/, In z, In y, Out result) const override {
    pointwise(z, y, result, [](double a, double b) { return softplus(-a * b); });
  }
  [[nodiscard]] MetricTraits traits() const override { return {.needs_two_classes = true}; }
  [[nodiscard]] std::vector<double> kinks(const Loss& /*loss*/, double /*y*/) const override {
    // The loss has no kink, but it bends only near 0. Beyond this it is within 4e-4 of a line, so panel edges
    // here help the quadrature.
    constexpr int bend_reach = 8;
    return {-bend_reach, 0, bend_reach};
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::LogLoss, "the mean of log(1 + exp(-y z)), reading z as the log odds")
