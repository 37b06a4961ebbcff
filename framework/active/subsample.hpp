#pragma once

#include <ermine/base/random.hpp>
#include <ermine/loo/row_measures.hpp>

namespace ermine {

enum class SubsampleRule {
  random,
  dfbeta,   ///< chances in proportion to |w - w(i)|, with inverse-probability weights (Ting and Brochu)
  harmful,  ///< drop the rows of highest influence (Wang et al.)
  margin,   ///< keep the rows with the smallest leave-one-out margin, or for regression the largest residual
};

/// New weights for the rows: 0 for those that are dropped. It keeps `fraction` of them; `dfbeta` does so on average.
Vector subsample(const Problem& problem, const RowMeasures& measures, SubsampleRule rule, double fraction, Random& random);

}  // namespace ermine
