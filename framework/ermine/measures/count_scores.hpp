#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// How far out each count is, as the normal score that has the same tail probability; 0 for a count in the
/// middle of its law. The law is negative binomial with the given mean, and with as much overdispersion as the
/// counts show. `inflation` multiplies each variance, for the error of the mean itself.
Vector count_scores(const Vector& counts, const Vector& means, const Vector& inflation);

}  // namespace ermine
