#pragma once

#include <ermine/infer/intervals.hpp>

namespace ermine {

/// Intervals for the fit without a penalty, from its exact deletions. With D_g the change of a coefficient
/// when row or group g is deleted, c the weighted curvatures, and u = X (X' diag(c) X)^-1 e_j:
///
///     rows     se^2 = sum_i (1 - leverage_i) D_i^2       for least squares, this is HC2
///     groups   se^2 = (G - 1) / G sum_g D_g^2            the cluster jackknife, CV3
///     dof = min((sum_g a_g)^2 / sum_g a_g^2, G - 1, n - p),     a_g = the sum of c_i u_i^2 over g's rows
///
/// For rows, safeguards.hpp may widen them. It gives a refusal where that fit does not exist, or has too few
/// rows to be trusted.
Intervals deletion_intervals(const RowsView& rows, const Groups& groups,
                             const std::shared_ptr<const Loss>& loss, const InferOptions& options);

inline constexpr const char* exact_fit_refusal =
    "the fit is exact, and leaves no residuals from which to judge its error. Look for a feature that gives "
    "the "
    "label away";

}  // namespace ermine
