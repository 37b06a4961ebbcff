#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

/// The Jacobian of the prox, on the coefficients that it does not hold fixed. The intercept is among them,
/// last.
struct ProxJacobian {
  std::vector<Index> active;
  Matrix matrix;

  /// `point` is the prox's argument, with the intercept.
  ProxJacobian(const Problem& problem, const Vector& point, double step);
};

/// The prox on all but the intercept.
Vector apply_prox(const Problem& problem, Vector point, double step);

/// The step t at which rounding in the prox matters least near w. The gradient of a small column, times t, must
/// show beside its large coefficient, and the small coefficient of a large column beside t times its gradient.
double precise_step(const Problem& problem, const Vector& w);

}  // namespace ermine
