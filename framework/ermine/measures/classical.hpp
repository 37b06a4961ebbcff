#pragma once

#include <ermine/measures/row_measures.hpp>

namespace ermine {

/// R's influence.measures for a fit without a penalty. Undefined for a row whose deletion has no answer.
struct ClassicalMeasures {
  Vector rstandard;
  Vector rstudent;
  Vector dffits;
  Vector cooks_distance;
  Vector covratio;  ///< empty unless the loss is quadratic
  Matrix dfbetas;   ///< a column for every feature, and then one for the intercept
};

/// Whether the problem is least squares, or logistic or Poisson regression without a penalty.
bool has_classical_measures(const Problem& problem);

/// `changes` has each deletion's change of w, in the solvers' coordinates. `weight_unit` turns the problem's
/// weights into the user's.
///
/// For classes and counts, R approximates each deletion by one step; these use the exact ones, and a dispersion
/// of 1. With M = X' diag(c) X and d_i a row's deviance:
///
///     rstandard = +-sqrt(d_i / (1 - h_i))         rstudent = +-sqrt(the fall in total deviance without row i)
///     cooks_distance = change' M change / p       dffits = -x_i.change / sqrt(x_i' M^-1 x_i)
///     dfbetas_j = -change_j / sqrt((M^-1)_jj)
ClassicalMeasures classical_measures(const Model& model, const RowMeasures& measures, const Matrix& changes,
                                     double weight_unit);

}  // namespace ermine
