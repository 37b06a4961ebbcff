#pragma once

#include <ermine/numerics/dense.hpp>

// The geometry of sum_j threshold_j |w_j|. A coefficient whose threshold is 0 is free.
namespace ermine {

/// The shortest subgradient of that sum plus a smooth part with this gradient.
inline Vector least_subgradient(const Vector& w, const Vector& gradient, const Vector& thresholds) {
  Vector least(w.size());
  for (Index j = 0; j < w.size(); ++j) {
    const double limit = thresholds[j];
    least[j] =
        gradient[j] - std::min(w[j] > 0 ? -limit : limit, std::max(gradient[j], w[j] < 0 ? limit : -limit));
  }
  return least;
}

/// Each coefficient's sign; for one at zero, the side on which the objective falls, or 0 if there is none.
inline Vector orthant_of(const Vector& w, const Vector& least, const Vector& thresholds) {
  Vector signs(w.size());
  for (Index j = 0; j < w.size(); ++j) {
    const double side = w[j] != 0 ? w[j] : -least[j];
    signs[j] = thresholds[j] > 0 ? (side > 0 ? 1 : 0) - (side < 0 ? 1 : 0) : 0;
  }
  return signs;
}

/// The step along `direction`, with coefficients that would leave the orthant stopped at zero.
inline Vector step_within(const Vector& w, const Vector& direction, const Vector& orthant,
                          const Vector& thresholds) {
  return (thresholds.array() == 0 || (w + direction).array() * orthant.array() > 0).select(direction, -w);
}

}  // namespace ermine
