#pragma once

#include <ermine/data/column_kind.hpp>
#include <ermine/data/labelled_table.hpp>

namespace ermine {

/// What the user says about a table's columns.
struct ColumnChoice {
  std::vector<std::string> features;  ///< none for all that have no other role
  std::vector<std::string> drop;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  std::string id;
  std::string group;
  std::string weights;
  Spellings spellings;
  std::string asked_at;
};

struct ColumnRoles {
  std::vector<ColumnReading> features;
  std::vector<Index> feature_places;  ///< in the table
  ColumnReading label;
  std::optional<ColumnReading> weights;
  std::vector<std::string> ids;     ///< of each row; empty if no column has them
  std::vector<std::string> groups;  ///< of each row, and "" where it is missing; empty without a group
  std::vector<InputColumn> report;  ///< for each column of the table
  std::vector<std::string> notes;
};

/// The one place that decides each column's role and kind. With `two_classes`, the labels are classes whatever
/// they hold.
ERMINE_API ColumnRoles assign_columns(const LabelledTable& tables, const ColumnChoice& choice,
                                      bool two_classes);

}  // namespace ermine
