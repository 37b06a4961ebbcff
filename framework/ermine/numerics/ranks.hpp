#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// At most `count` places, evenly spread over the order of `values`, from the least. They stand for all the
/// rows whatever the rows' own order. Undefined values are passed over.
std::vector<Index> evenly_ranked(const Vector& values, Index count);

/// What each value would be if the values were normal: the quantile of its rank. Ties share their mean rank.
Vector normal_scores(const Vector& values);

/// The standard deviation that these distances from a centre would have if they were normal, from their
/// median. Where most of them are 0, it comes from the others. 0 if all are.
double robust_scale(const Vector& distances);

/// The same for values about their median.
double robust_spread(const Vector& values);

}  // namespace ermine
