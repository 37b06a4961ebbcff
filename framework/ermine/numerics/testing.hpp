#pragma once

#include <vector>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

/// The standard normal quantile.
ERMINE_API double normal_quantile(double share);

/// P(|T| > |score|) for Student's t; with infinite degrees of freedom, for the normal law.
ERMINE_API double two_sided_p(double score, double dof = infinity);
/// The c with P(|T| <= c) = level.
ERMINE_API double critical_value(double level, double dof = infinity);

// Adjusted p-values. Undefined ones stay so, and do not count as tests.

/// Holm's, which bound the chance of any false finding.
ERMINE_API std::vector<double> holm(In p_values);
/// Benjamini and Hochberg's, which bound the expected share of false findings.
ERMINE_API std::vector<double> benjamini_hochberg(In p_values);

/// The places of the defined values, from the least to the greatest. Ties keep their order.
ERMINE_API std::vector<Index> ascending_order(In values);

}  // namespace ermine
