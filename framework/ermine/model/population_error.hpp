#pragma once

#include <functional>

#include <ermine/model/metric.hpp>

namespace ermine {

/// Whether function(z + a, y + a) = function(z, y), judged at some irregular points.
ERMINE_API bool depends_on_residual(const std::function<void(In z, In y, Out result)>& function);

/// A metric's exact mean over a population, as a function of the predictor's overlap. It keeps references.
class ERMINE_API PopulationError {
 public:
  PopulationError(const Metric& metric, const Loss& loss, const Population& population);

  /// By the metric's formula, or else by quadrature.
  double operator()(const Overlap& overlap) const;
  [[nodiscard]] double by_quadrature(const Overlap& overlap) const;
  [[nodiscard]] bool has_closed_form() const;

  /// True where the noise's tails make the error infinite. The values are then its excess over the true
  /// signal's.
  [[nodiscard]] bool is_excess() const { return excess_; }
  /// False where even the excess is infinite: an exponential mean on heavy-tailed rows.
  [[nodiscard]] bool exists() const;

 private:
  /// E error(centre + spread xi, y) - baseline
  [[nodiscard]] double over_prediction(double centre, double spread, double y, double baseline) const;
  [[nodiscard]] double over_noise(const Overlap& overlap, double sigma) const;
  [[nodiscard]] double over_signal(const Overlap& overlap, double sigma) const;
  [[nodiscard]] double pointwise_error(double z, double y) const;

  const Metric& metric_;
  const Loss& loss_;
  const Population& population_;
  bool of_residual_;
  bool excess_ = false;
};

}  // namespace ermine
