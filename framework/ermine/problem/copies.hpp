#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

/// Rows that share their features are independent as a rule, as in a trial with a few discrete features. But
/// where they nearly always share their label too, far beyond chance, they are copies, and hold nothing new.
/// `z` are the fit's predictions.
struct Copy {
  Index row;
  Index original;
};
std::vector<Copy> copied_rows(const Problem& problem, const Vector& z);

/// Makes each set of copies one row with their summed weight. That leaves the fit as it is, and deletes them
/// together. `z` is kept in step. Returns the number of rows merged away.
Index merge_copies(Problem& problem, Vector& z);

}  // namespace ermine
