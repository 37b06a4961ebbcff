#pragma once

#include <ermine/infer/intervals.hpp>
#include <ermine/steps/run.hpp>

namespace ermine {

/// What the step `infer` found, and what it needs to put that in words.
struct InferFindings {
  double level;
  Intervals all;
  std::optional<Intervals> without_listed;  ///< without the rows that the step `delete` lists
  std::vector<Index> references;            ///< features of the levels that others are compared with
  Index incomplete_rows = 0;
  std::vector<Index> like_groups;  ///< features that look like groups, where none were given
};

/// Adds the columns of coefficients.csv.
void tabulate_intervals(const Run& run, const InferFindings& found, DataTable& table);

/// Says what the intervals show, what they rest on, and why some are missing. They must be in the table
/// already.
void describe_intervals(const Run& run, const InferFindings& found, Value& summary, Results& results);

}  // namespace ermine
