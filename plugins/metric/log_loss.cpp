#include <ermine/model/plugin.hpp>

namespace ermine {

struct LogLoss : Metric {
  void error(const Loss& /*loss*/, In z, In y, Out result) const override {
    pointwise(z, y, result, [](double a, double b) { return softplus(-a * b); });
  }
  [[nodiscard]] MetricTraits traits() const override { return {.needs_two_classes = true}; }
  [[nodiscard]] std::vector<double> kinks(const Loss& /*loss*/, double /*y*/) const override {
    return {-8, 0, 8};
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::LogLoss, "the mean of log(1 + exp(-y z)), reading z as the log odds")
