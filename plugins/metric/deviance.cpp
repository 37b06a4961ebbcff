#include <ermine/model/plugin.hpp>

namespace ermine {

/// Unlike the Poisson loss itself, it is 0 for a perfect prediction, so that two of them have a ratio.
struct Deviance : Metric {
  void error(const Loss& loss, In z, In y, Out result) const override {
    loss.response(z, result);
    pointwise(result, y, result, [](double mean, double count) {
      if (mean == infinity) return infinity;
      return 2 * (mean - count + (count > 0 ? count * std::log(count / mean) : 0));
    });
  }
  [[nodiscard]] MetricTraits traits() const override { return {.needs_counts = true}; }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Deviance, "the mean Poisson deviance, 2 (y log(y / mean) - y + mean), for counts")
