#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

/// The multiples of a penalty that tuning tries, from the strongest down.
struct StrengthGrid {
  std::vector<double> factors;
  Index lead = 0;            ///< the points before the smallest columns begin to count
  Index longest_search = 0;  ///< the points up to which a fit with freedom to spare is followed
};

/// About `count` points, from where the penalty holds back all that it can. That need not be every coefficient:
/// a weighted lasso may leave some free, and a fused lasso leaves their common value free.
StrengthGrid default_grid(const Problem& problem, Index count);

}  // namespace ermine
