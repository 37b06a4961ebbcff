#pragma once

#include <ermine/measures/test_error.hpp>

namespace ermine {

/// Test rows can judge only if so many of them differ from their most common label. Without the rare outcome,
/// every row that makes it less likely seems to help, and the test rows all agree on that.
inline constexpr Index fewest_unusual_labels = 5;

[[nodiscard]] bool labels_can_judge(In test_labels);

/// For each change, whether the test rows show the sign of its drop, by Holm's test at 5% over all the changes.
std::vector<bool> clear_drops(const ErrorDrops& drops, Index test_rows);

}  // namespace ermine
