#pragma once

#include <functional>

#include <ermine/base/parallel.hpp>
#include <ermine/deletion/error_scale.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

/// The relative error that exact deletions aim below, by their own estimate. The promise to users is 1e-6.
inline constexpr double deletion_tolerance = 5e-7;

/// Some solved deletions.
struct DeletionBlock {
  std::vector<Index> rows;
  Matrix changes;      ///< w(i) - w, a row for each
  Vector inexactness;  ///< the estimated error of each, on the ErrorScale
  Vector movement;     ///< sum_j weight_j (x_j.change)^2, where it came for free; else empty or undefined
};

/// Receives solved deletions, from any thread, each row at most once.
using DeletionSink = std::function<void(const DeletionBlock&)>;

/// What a route needs: the problem, its polished solution, and where the answers go.
struct DeletionJob {
  const Problem& problem;
  const Vector& w;
  const Vector& z;
  DeletionSink sink;
  std::vector<Index> set_aside;  ///< rows to leave to the safe route
  Share share;                   ///< of the blocks of rows, where several processes split them
};

/// What a route leaves besides its solved deletions.
struct RouteResult {
  Vector leverage;
  std::vector<Index> unsolved;  ///< for the safe route
  ChangeSize typical_change;    ///< about the median size of w(i) - w
  Index approximated = 0;       ///< rows that got one step only
};

/// Which rows get one step only.
enum class Effort { exact, one_step, where_needed };

/// With `where_needed`, rows whose one step may be off by more than this are solved exactly.
inline constexpr double one_step_limit = 1e-3;

/// For a quadratic loss, a change's movement is change' M change less the penalty's part of that, over l''.
/// Undefined where that difference has too few digits.
inline double movement_from(const Problem& problem, double whole, double of_penalty, double first_curvature) {
  return whole - of_penalty >= 1e-4 * whole ? (whole - of_penalty) * problem.weights[0] / first_curvature
                                            : undefined;
}

/// Large, well-conditioned ridge regression with equal weights: one inverse and one product, a block at a time.
bool suits_quadratic_deletions(const Problem& problem);
/// It first polishes `fitted` with that inverse, and gives the leverages.
Vector quadratic_deletions(const Problem& problem, Fit& fitted, const DeletionSink& sink);

// Each gives nothing if the fit is not unique.

/// All deletions for a ridge penalty or none, from one factorisation.
std::optional<RouteResult> ridge_deletions(const DeletionJob& job, Effort effort);

/// All deletions for any other penalty, by a BlockSolver. Only an elastic one has a one-step form.
std::optional<RouteResult> sparse_deletions(const DeletionJob& job, Effort effort);

}  // namespace ermine
