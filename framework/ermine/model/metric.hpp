#pragma once

#include <optional>

#include <ermine/model/label_law.hpp>

namespace ermine {

struct MetricTraits {
  bool needs_two_classes = false;
  /// False for a step function, such as misclassification, which test rows resolve badly.
  bool continuous = true;
  bool needs_counts = false;  ///< and so a loss for counts, whose mean response is positive
};

/// A test error: the mean of a pointwise error of the prediction z = x.w + intercept. Const and thread-safe.
class ERMINE_API Metric : public Plugin {
 public:
  static constexpr const char* kind = "metric";

  /// `loss` is the model's own, for its value or its mean response.
  virtual void error(const Loss& loss, In z, In y, Out result) const = 0;

  [[nodiscard]] virtual MetricTraits traits() const { return {}; }
  /// The predictions at which the error jumps or turns sharply, for this label.
  [[nodiscard]] virtual std::vector<double> kinks(const Loss& /*loss*/, double y) const { return {0, y}; }
  /// The mean error over the population, where there is a formula; else it is found by quadrature. Where the
  /// noise makes that infinite, give its excess over the error of the true signal.
  [[nodiscard]] virtual std::optional<double> closed_form(const Loss& /*loss*/,
                                                          const Population& /*population*/,
                                                          const Overlap& /*overlap*/) const {
    return std::nullopt;
  }
};

/// The model's own loss. It also stands in for a metric that would choose by chance, as a step function does.
struct LossAsMetric : Metric {
  void error(const Loss& loss, In z, In y, Out result) const override { loss.value(z, y, result); }
};

/// Whether the loss's mean response is the prediction itself.
ERMINE_API bool has_identity_response(const Loss& loss);

/// E (z - y)^2, or its excess over the noise where that is infinite. Nothing unless the noise is additive.
ERMINE_API std::optional<double> mean_squared_residual(const Population& population, const Overlap& overlap);

}  // namespace ermine
