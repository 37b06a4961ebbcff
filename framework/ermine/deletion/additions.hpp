#pragma once

#include <ermine/solve/fit.hpp>

namespace ermine {

/// For each of some new rows, the exact change of w when that row alone is added, with weight 1. An addition is
/// a deletion run backwards, so all are solved together by the same sweeps. The penalty is a ridge above 0.
Matrix additions(const Problem& problem, const Fit& polished, const Matrix& x, const Vector& y);

}  // namespace ermine
