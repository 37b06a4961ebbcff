#pragma once

#include <ermine/data/table.hpp>

namespace ermine {

/// Finds a row that holds the sums of all the others, clears it, and records it in `totals_row` and the notes.
/// Columns named in `ignored` need not be summed.
///
/// One sum could be chance. So the row must also say "Total", or have a sum in each of two or more number
/// columns, or be empty but for its sum.
void clear_totals_row(Table& table, const std::vector<std::string>& ignored);

}  // namespace ermine
