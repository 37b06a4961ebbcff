#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

/// The objective along w + t step, where it is the mean loss plus a quadratic in t. A trial costs O(n).
struct Line {
  const Problem& problem;
  const Vector& z;
  Vector dz;
  double penalty_slope;  ///< at t = 0
  double penalty_curvature;

  [[nodiscard]] double slope(double t) const;
  /// A length up to `longest` at or near the minimum: 1 wherever that is near enough.
  [[nodiscard]] double best_length(double longest) const;
};

}  // namespace ermine
