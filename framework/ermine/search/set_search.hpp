#pragma once

#include <ermine/deletion/leave_one_out.hpp>

namespace ermine {

/// A number to drive down by deleting rows.
struct SearchGoal {
  std::function<double(const Vector& w)> value;
  /// By how much each change of w would lower it. Thread-safe.
  std::function<Vector(const Vector& w, const Matrix& changes)> gains;
  /// The search ends once the value is below this. Without it, it goes on for as long as the value falls.
  std::optional<double> enough;
};

struct FoundSet {
  std::vector<Index> rows;    ///< in the order of their choice
  std::vector<double> sizes;  ///< of the set at each refit on the way
  std::vector<double> values;
  Vector w;  ///< refitted from scratch without the set
  bool reached = false;
};

/// Greedy and adaptive: it deletes the rows that promise most, refits, and ranks the rest again, so rows that
/// masked one another come to light. Then it puts back any row that the goal does not need. A smaller set may
/// exist.
FoundSet search_set(const Problem& problem, const Fit& fitted, const SearchGoal& goal, Index most_rows);

}  // namespace ermine
