#pragma once

#include <ermine/deletion/group_step.hpp>
#include <ermine/deletion/leave_one_out.hpp>
#include <ermine/model/metric.hpp>

namespace ermine {

enum class TuneCriterion {
  loo,           ///< the mean metric at the leave-one-out predictions
  risk,          ///< the mean of |y - z + (df / trace) psi|, which heavy-tailed noise does not upset
  squared_risk,  ///< its mean square, which estimates the test error on Gaussian rows
};

struct TuneOptions {
  TuneCriterion criterion = TuneCriterion::loo;

  std::optional<bool> exact;    ///< exact deletions or one step each; by default exact where that is cheap
  std::vector<double> factors;  ///< none to choose `count` of them
  Index count = 20;
  Groups groups;  ///< to leave out as wholes, for the criterion `loo`; empty to leave out single rows
  /// If given, it sees each strength's predictions for the rows that were left out.
  std::function<void(const Vector&)> watch;
};

struct TunePath {
  struct Point {
    double factor;  ///< on the problem's penalty
    double score;   ///< undefined where the fit or some deletion has no answer
    double df;
    Index active;
    /// The mean leverage, weighted by the squared slopes. Near 1, the fit all but interpolates its rows.
    double saturation = undefined;
  };
  std::vector<Point> points;  ///< from the strongest penalty down
  Index best = -1;
  Vector w;            ///< a start for the fit at the best
  Vector predictions;  ///< at the best, for each row from the fit without it or its group
  bool exact = false;
  bool by_groups = false;      ///< false if there are none, or none that can be left out
  bool still_falling = false;  ///< at the end of the default path
};

/// Fits a path of penalty strengths, each from the last one's fit. The default path starts where the
/// coefficients are all but zero, and stops once the penalty no longer matters, or the score has clearly turned
/// and the fit has used up its rows or its columns. Before that, weaker directions may hold a lower minimum.
/// While the score still falls, it goes on to twice its planned length.
TunePath tune(const Problem& problem, const Metric& metric, const TuneOptions& options);

}  // namespace ermine
