#include <numbers>

#include <ermine/model/plugin.hpp>

namespace ermine {

struct Misclassification : Metric {
  void error(const Loss& /*loss*/, In z, In y, Out result) const override {
    pointwise(z, y, result, [](double a, double b) {
      const double unless_wrong = a == 0 ? 0.5 : 0;  // a prediction of 0 is a coin toss
      return a * b < 0 ? 1 : unless_wrong;
    });
  }
  [[nodiscard]] MetricTraits traits() const override {
    return {.needs_two_classes = true, .continuous = false};
  }
  [[nodiscard]] std::vector<double> kinks(const Loss& /*loss*/, double /*y*/) const override { return {0}; }

  // The angle between w and beta, over pi.
  [[nodiscard]] std::optional<double> closed_form(const Loss& /*loss*/, const Population& population,
                                                  const Overlap& overlap) const override {
    const auto flip = population.law->flip_probability();
    if (!flip || overlap.offset != 0 || population.signal == 0) return std::nullopt;
    if (overlap.s == 0 && overlap.m == 0) return 0.5;
    return *flip + (1 - 2 * *flip) * std::atan2(overlap.s, overlap.m) / std::numbers::pi;
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Misclassification, "the share of wrong signs; a prediction of 0 counts a half")
