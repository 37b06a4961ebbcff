#pragma once

#include <ermine/data/table.hpp>

namespace ermine {

/// What the user says about a table's columns.
struct ColumnChoice {
  std::vector<std::string> features;  ///< none for all that have no other role
  std::vector<std::string> drop;
  std::vector<std::string> categorical;
  std::string asked_at;
};

struct FeatureColumn {
  Index index;
  bool categorical;
};

struct ColumnRoles {
  std::vector<FeatureColumn> features;
  std::optional<Index> id;  ///< a column that was found to identify the rows
  std::vector<std::string> notes;
};

/// Decides which columns are numbers, categories or ids. A column that mixes numbers with text, or holds
/// numbers with units or separators, is an InputError at its first odd cell. `taken` columns have another role.
ERMINE_API ColumnRoles assign_columns(const Table& table, const ColumnChoice& choice,
                                      const std::vector<Index>& taken);

}  // namespace ermine
