#pragma once

#include <ermine/data/table.hpp>
#include <ermine/model/design.hpp>

namespace ermine {

/// Where a set of rows and its labels are kept.
struct TableSource {
  std::string path;
  std::string labels;               ///< a file; "" if the labels are in `path`
  std::string target;               ///< the label's column, or its array in a .npz file
  std::vector<std::string> arrays;  ///< of a .npz file, to be stacked; none to choose by the labels' length
  std::string asked_at;             ///< where the target was typed
  std::string sheet;
  bool is_test = false;
  bool keep_totals = false;
  std::vector<std::string> unsummed;  ///< columns that a totals row need not add up
};

/// A table, and the column (perhaps of another table) that holds its labels.
struct LabelledTable {
  std::shared_ptr<const Table> features;
  std::shared_ptr<const Table> labels;
  Index label_column = 0;
  std::vector<InputFile> files;
};

ERMINE_API LabelledTable open_labelled(const TableSource& source, const ReadOptions& options);

}  // namespace ermine
