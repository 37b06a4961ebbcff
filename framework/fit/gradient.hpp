#pragma once

#include <ermine/fit/orthant.hpp>
#include <ermine/fit/problem.hpp>

namespace ermine {

struct LossGradient {
  Vector z;         ///< the predictions
  Vector gradient;  ///< of the mean loss, without the penalty
};

/// Reads the matrix once: each tile of rows gives its predictions and then, still in cache, its share of the
/// gradient. Large fits are bound by memory traffic, so this halves their time.
LossGradient loss_gradient(const Problem& problem, const Vector& w);

/// Gradients near a point whose own is known, from the coarse copy of the matrix: a quarter of the traffic.
/// Only the difference from that point sees the copy's rounding.
class NearbyGradients {
 public:
  /// Whether the matrix is too large for the nearer caches.
  static bool suit(const Problem& problem) { return problem.x().size() >= 1500000; }

  NearbyGradients(const Problem& problem, Vector w, LossGradient exact);

  [[nodiscard]] LossGradient at(const Vector& w) const;

 private:
  const Problem& problem_;
  Vector w_;
  LossGradient exact_;
  Vector slopes_;
};

/// The best constant prediction: 0 without an intercept, and nothing if there is no finite one.
std::optional<double> best_constant(const Problem& problem);

/// Measures gradients in standardised units: each column at unit root mean square, and the loss's slope in
/// units of its root mean square at the best constant.
class Yardstick {
 public:
  Yardstick(const Problem& problem, double constant);

  [[nodiscard]] double size(const Vector& gradient) const;
  /// The size of the objective's least subgradient, given the gradient of the mean loss.
  [[nodiscard]] double optimality(const Vector& w, const Vector& loss_gradient) const;
  /// The optimality that rounding alone may leave at this point.
  [[nodiscard]] double floor(const Vector& w, const Vector& z) const;
  /// What a solver aims for, so that `tolerance` also holds in the labels' own units.
  [[nodiscard]] double aim(double tolerance) const { return 0.9 * tolerance / std::max(1.0, slope_unit_); }

 private:
  const Problem& problem_;
  double slope_unit_;
};

}  // namespace ermine
