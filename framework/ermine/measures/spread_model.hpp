#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// The standard deviation of each row's error, where that may vary. Its logarithm is fitted as a smooth
/// function of the few covariates that plainly matter: first those of `likely`, such as the prediction, and
/// then columns of `x`. `distances` are the errors' sizes for the `rows` of `x`. Gross errors have little say.
Vector fit_spreads(const Vector& distances, const std::vector<Vector>& likely, const MatrixIn& x,
                   const std::vector<Index>& rows);

}  // namespace ermine
