#pragma once

#include <ermine/problem/orthant.hpp>
#include <ermine/problem/problem.hpp>

namespace ermine {

/// The best constant prediction: 0 without an intercept, and nothing if there is no finite one.
std::optional<double> best_constant(const Problem& problem);

/// Measures gradients in standardised units: each column at unit root mean square, and the loss's slope in
/// units of its root mean square at the best constant.
class Yardstick {
 public:
  Yardstick(const Problem& problem, double constant);
  /// For a problem with the same rows and loss, and other columns.
  [[nodiscard]] Yardstick on(const Problem& other) const { return {other, *this}; }

  [[nodiscard]] double size(const Vector& gradient) const;
  /// The size of the objective's least subgradient, given the gradient of the mean loss.
  [[nodiscard]] double optimality(const Vector& w, const Vector& loss_gradient) const;
  /// The optimality that rounding alone may leave at this point.
  [[nodiscard]] double floor(const Vector& w, const Vector& z) const;
  /// What a solver aims for, so that `tolerance` also holds in the labels' own units.
  [[nodiscard]] double aim(double tolerance) const { return 0.9 * tolerance / std::max(1.0, slope_unit_); }

 private:
  Yardstick(const Problem& problem, const Yardstick& like) : problem_(problem), slope_unit_(like.slope_unit_) {}

  const Problem& problem_;
  double slope_unit_;
};

}  // namespace ermine
