#pragma once

#include <ermine/infer/response.hpp>

namespace ermine {

/// Corrections to the penalised coefficients, in the solvers' coordinates. docs/intervals.md has the formulas.
struct Debiased {
  Vector correction;  ///< the de-biased estimate is w plus this
  Vector standard_error;
  double dof = infinity;   ///< of the t law that the scores follow
  double noise_power = 0;  ///< what the estimates' errors add to |X estimate|^2 / n; 0 where that is not known
};

/// The rows' known covariance, as the forms that use it need it.
struct KnownPrecision {
  Vector diagonal;  ///< of Om, the inverse covariance
  Matrix turned;    ///< X Om

  /// `covariance` is that of the penalised columns.
  KnownPrecision(const Problem& problem, Matrix covariance);
};

/// Bellec, Shen and Zhang's form, for Gaussian rows.
Debiased debias_as_published(const KnownPrecision& precision, const Response& response);
/// The same with each row weighted by its own size, which also holds for heavy-tailed rows and uneven noise.
Debiased debias_known(const KnownPrecision& precision, const Response& response);

/// For an unknown covariance and d < n. With no penalty and a quadratic loss, these are the exact t intervals.
/// Nothing if the columns are not independent.
std::optional<Debiased> debias_projected(const Problem& problem, const Response& response);

/// For an unknown covariance at any d, from a lasso of each column on the others. It does not hold its level.
Debiased debias_nodewise(const Problem& problem, const Response& response);

/// The paper's xi_j: the score with 1 / Om_jj replaced by the column's own residual variance. `errors` is w -
/// beta.
Vector xi_scores(const KnownPrecision& precision, const Response& response, const Vector& errors);

/// For a single-index model, the mu with which the de-biased estimates centre on mu beta, where beta' Sigma
/// beta = 1 (Bellec 2025). Undefined if the data show no signal.
double index_scale(const Problem& problem, const Fit& fitted, const KnownPrecision& precision,
                   const Response& response);

}  // namespace ermine
