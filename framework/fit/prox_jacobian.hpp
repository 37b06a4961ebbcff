#pragma once

#include <ermine/fit/problem.hpp>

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

}  // namespace ermine
