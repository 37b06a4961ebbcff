#pragma once

#include <ermine/problem/scaling.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {

/// Rows that someone else owns, and that must outlive whatever is made from them.
struct RowsView {
  Eigen::Map<const Matrix> x;
  In y;
  In weights;  ///< empty if they are all 1

  /// Scaled to a mean of 1.
  [[nodiscard]] Vector unit_weights() const;
};

/// A model before it is fitted: the problem, and the way back to the user's units.
struct Model {
  Model(const RowsView& rows, std::shared_ptr<const Loss> loss, std::shared_ptr<const Penalty> penalty,
        ScalingOptions options);

  Scaling scaling;
  Problem problem;
};

inline constexpr double default_tolerance = 1e-8;

struct Fit {
  Vector w;  ///< in the solvers' coordinates
  Vector z;  ///< x.w plus the intercept
  double objective = 0;
  double optimality = 0;  ///< recomputed from w, apart from the solver
  Index iterations = 0;
  bool unique = true;
};

/// Throws ComputeError, with the cause and a remedy, if there is no finite estimate or it was not reached.
/// The optimality is above `tolerance` only where rounding allows no better.
Fit fit(const Problem& problem, double tolerance = default_tolerance, Vector start = {});

}  // namespace ermine
