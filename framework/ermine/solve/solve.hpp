#pragma once

#include <ermine/problem/gradient.hpp>
#include <ermine/problem/yardstick.hpp>

namespace ermine {

enum class Outcome {
  converged,
  one_class,   ///< the intercept runs off to infinity
  separable,   ///< some other direction does
  not_unique,  ///< a minimum was found, but there are others
  stalled,
};

/// The word for a row's `status`: "ok" for converged.
const char* status_text(Outcome outcome);

struct Solution {
  Vector w;
  Outcome outcome = Outcome::stalled;
  Index iterations = 0;
  double uncertainty = 0;  ///< an estimate of the distance from w to the minimum
};

/// As a tolerance: go on until rounding stops all progress.
inline constexpr double to_rounding = 0;

/// Minimises until Yardstick::optimality is below `tolerance`. An empty `start` means the best constant.
Solution solve(const Problem& problem, Vector start, double tolerance);

/// For a penalty that is not quadratic. A separable one is solved on a growing set of columns, until no other
/// wants in.
Solution working_set(const Problem& problem, const Yardstick& yardstick, Vector w, double tolerance);

/// For an elastic penalty: Newton steps on the active set, which ends exact. Always to rounding.
Solution active_set_newton(const Problem& problem, const Yardstick& yardstick, Vector w);

/// For any penalty, from its value and prox. It gives up, as `stalled`, soon after `most_passes`.
Solution proximal(const Problem& problem, const Yardstick& yardstick, Vector w, double aim,
                  Index most_passes = 200000);

/// L-BFGS for an elastic penalty. It gives up, as `stalled`, after `most_passes` over the matrix.
/// `precondition` multiplies by an estimate of the inverse Hessian; without it, a diagonal one is used.
Solution quasi_newton(const Problem& problem, const Yardstick& yardstick, Vector w, double aim,
                      Index most_passes, const std::function<void(Vector&)>& precondition = {});

/// Damped Newton steps for a ridge penalty or none, always to rounding.
Solution newton(const Problem& problem, const Yardstick& yardstick, Vector w);

}  // namespace ermine
