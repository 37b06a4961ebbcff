#pragma once

#include <ermine/infer/intervals.hpp>

namespace ermine {

/// Intervals from the penalised fit, by one of the corrections in debias.hpp. Unless the design is synthetic,
/// it refuses, or withholds a coefficient, where the data plainly break what they assume.
Intervals debiased_intervals(const Model& model, const Fit& fitted, const Groups& groups,
                             const InferOptions& options);

/// All undefined for weighted rows, and for a fit that is not unique.
FitResponse response_of(const Problem& problem, const Fit& fitted, const InferOptions& options);

}  // namespace ermine
