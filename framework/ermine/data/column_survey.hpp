#pragma once

#include <ermine/data/table.hpp>

namespace ermine {

/// The two most extreme distinct values at one end of a column.
struct ColumnEnd {
  double last = -infinity;
  double next = -infinity;
  Index count = 0;  ///< of `last`

  void add(double value, Index times = 1) {
    if (value <= next) return;
    if (value > last) {
      next = last;
      last = value;
      count = times;
    } else if (value == last) {
      count += times;
    } else {
      next = value;
    }
  }
};

/// What one pass over a table shows of a column.
struct ColumnSurvey {
  Index texts = 0;
  Index missing = 0;
  // These are left out for a table of `numbers_only`.
  bool whole = true;  ///< whether all its numbers are
  ColumnEnd high;
  ColumnEnd low;  ///< of its numbers with their signs turned
};

std::vector<ColumnSurvey> survey_columns(const Table& table);

struct RepeatedValue {
  double value;
  Index count;
};

/// The values at the column's ends that look like codes for a missing cell, as -999 does.
std::vector<RepeatedValue> suspected_codes(const ColumnSurvey& survey);

}  // namespace ermine
