#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

/// What `compressed` costs, in passes over the matrix. Nothing unless the loss is quadratic and the data tall.
std::optional<Index> passes_to_compress(const Problem& problem);

/// A problem with as many rows as columns, and the same objective but for a constant. Nothing if the columns
/// are too ill-conditioned for that.
std::optional<Problem> compressed(const Problem& problem);

}  // namespace ermine
