#pragma once

#include <ermine/problem/local_model.hpp>

// The variance from row deletions is too small in some cases. Each has a safeguard that acts only on a
// coefficient for which the data show that case. docs/intervals.md gives the error rates with and without them.
namespace ermine {

/// For each coefficient.
struct Variances {
  Vector variance;
  Vector dof;
};

/// With many features, a row's residual holds some of the other rows' noise in place of its own. If the rows
/// that a coefficient rests on are noisier than the others, their residuals then understate it. So does
/// that of a heavily weighted row, which pulls the fit to itself. Such a
/// coefficient gets the `whole` sum of its squared changes, without the factors 1 - leverage. That cannot be
/// too small on average, whatever the spreads (Efron and Stein 1981).
///
/// `responses` has u_i in row i: the change of each coefficient for a unit of that row's slope.
void allow_for_mixed_residuals(const Problem& problem, const LocalModel& local, const Matrix& responses,
                               const Vector& whole, Variances& found);

/// The degrees of freedom count a row by its curvature. A heavily weighted row may make up most of the variance
/// and yet have little curvature, or none. Where counting rows by their squared weights gives far fewer degrees
/// of freedom, those are used.
void allow_for_heavy_weights(const Problem& problem, const LocalModel& local, const Matrix& responses,
                             Variances& found);

/// Under skewed noise, a few rows that happen to miss its long tail have both a shifted mean and a small
/// spread, which together make a false finding. A coefficient whose estimate inherits much of the skew, as a
/// rare dummy's does, gets at least the variance that one spread for all rows would give.
void allow_for_skewed_noise(const Problem& problem, const LocalModel& local, const Matrix& responses,
                            Variances& found);

}  // namespace ermine
