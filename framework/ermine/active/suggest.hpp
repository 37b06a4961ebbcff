#pragma once

#include <ermine/active/learner.hpp>

namespace ermine {

/// The next `count` rows to label, of those whose label in `pool` is undefined.
std::vector<Pick> suggest_rows(const Problem& pool, const Selector& selector, const Metric* error_rate,
                               Index count, std::uint64_t seed);

}  // namespace ermine
