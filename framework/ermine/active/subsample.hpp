#pragma once

#include <ermine/base/random.hpp>
#include <ermine/measures/row_measures.hpp>

namespace ermine {

enum class SubsampleRule {
  random,
  dfbeta,   ///< chances in proportion to |w - w(i)|, with inverse-probability weights (Ting and Brochu)
  harmful,  ///< drop the rows of highest influence (Wang et al.), as `harm_ranks` orders them
  margin,   ///< keep the rows with the smallest leave-one-out margin, or for regression the largest residual
};

/// The round in which each row is dropped, negated, down to `least_fraction`. Deletions add up, so dropping all
/// rows that do harm singly overshoots badly; here 2% go in each round, and the rest are measured again.
Vector harm_ranks(const Problem& problem, const TestError& validation, double least_fraction);

/// New weights for the rows: 0 for those that are dropped. It keeps `fraction` of them; `dfbeta` does so on
/// average.
Vector subsample(const Problem& problem, const RowMeasures& measures, const Vector& harm, SubsampleRule rule,
                 double fraction, Random& random);

}  // namespace ermine
