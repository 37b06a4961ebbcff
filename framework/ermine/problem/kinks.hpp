#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

/// A prediction that ends within this share of its move from a kink is on it, for a solver whose steps are
/// exact.
inline constexpr double on_kink = 1e-9;

/// For the rows from `first` on: the weight times the curvature at z, or times the lesser of the two on a kink.
///
/// A solver that meets a flat stretch of the objective stops at its edge, where some row lies exactly on a
/// kink. Only the lesser curvature shows that the minimum is not unique. A row is on a kink if it is within
/// rounding of it, or within `share` of its move from `start`.
Vector least_curvatures(const Problem& problem, Index first, In z, const Vector& start, double share);

inline bool has_kinks(const Loss& loss) { return !loss.kinks(1).empty(); }

}  // namespace ermine
