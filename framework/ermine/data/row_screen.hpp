#pragma once

#include <ermine/data/feature_cells.hpp>
#include <ermine/data/labelled_table.hpp>

namespace ermine {

/// What to do with a row that lacks a feature.
enum class Incomplete {
  automatic,  ///< `drop` if that loses at most a tenth of the labelled rows, and else `keep`
  drop,
  keep,    ///< fill the cell in; in training rows, a column of its own marks the gap
  impute,  ///< fill in the training mean, and mark nothing
};

struct ScreenOptions {
  Incomplete incomplete = Incomplete::automatic;
  bool training = false;
  bool keep_unlabelled = false;
};

/// For each row of a table, its label, its weight and whether it can be used.
struct ERMINE_API ScreenedRows {
  std::vector<double> labels;
  std::vector<double> weights;        ///< empty if the table has none
  std::vector<std::string> left_out;  ///< why; "" if it is in use
  std::vector<char> needs_filling;    ///< whether it lacks a feature
  std::vector<Index> gaps;            ///< for each feature, its missing cells
  Incomplete incomplete;              ///< what was done; `automatic` if no row lacks a feature
  std::vector<std::string> notes;

  [[nodiscard]] std::vector<Index> rows_with(const std::string& reason) const;
  void mark(const std::vector<Index>& rows, const std::string& reason);
};

/// InputError if no row is left.
ERMINE_API ScreenedRows screen_rows(const LabelledTable& tables, const FeatureCells& cells,
                                    std::vector<double> labels, const std::optional<ColumnReading>& weights,
                                    const ScreenOptions& options);

}  // namespace ermine
