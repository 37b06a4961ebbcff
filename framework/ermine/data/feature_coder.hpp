#pragma once

#include <ermine/data/column_matching.hpp>
#include <ermine/data/feature_cells.hpp>
#include <ermine/model/design.hpp>

namespace ermine {

/// How one input column becomes columns of the matrix.
struct ColumnCoding {
  Index first = 0;             ///< its first column in the matrix
  std::vector<double> usual;   ///< for each of its columns, what stands in for a missing cell or a new level
  std::vector<Level> levels;   ///< of a category's training rows, in sort order
  bool has_reference = false;  ///< if so, the first level has no column
  bool marks_gaps = false;     ///< if so, its last column is 1 where the cell is missing
};

struct CodingOptions {
  bool intercept = true;
  bool penalised = true;
  bool mark_gaps = false;  ///< whether a column with missing cells gets a column that says so
};

/// Turns the features of any table into a matrix. It is learnt on the training rows alone, holds no reference
/// to their table, and never changes.
class ERMINE_API FeatureCoder {
 public:
  /// Without a penalty, a category's first level is its reference and gets no column (without an intercept, the
  /// first category keeps all). Under a penalty, every level gets one, so that none is special.
  FeatureCoder(const FeatureCells& train, const std::vector<Index>& rows, const CodingOptions& options);

  [[nodiscard]] const std::vector<ColumnReading>& readings() const { return readings_; }
  [[nodiscard]] const std::vector<ColumnCoding>& codings() const { return codings_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<FeatureOrigin>& origins() const { return origins_; }
  /// What was read as categories and as times.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// Finds the features in another table, by name. InputError if its columns do not match the training table's.
  [[nodiscard]] FeatureCells cells_of(const Table& table) const;
  /// InputError if the levels of another table's category seem to be spelled in another way.
  void require_same_levels(const FeatureCells& cells) const;
  /// New levels are added to `notes`.
  [[nodiscard]] RowMatrix encode(const FeatureCells& cells, const std::vector<Index>& rows,
                                 std::vector<std::string>& notes) const;

 private:
  void learn_number(const FeatureCells& train, Index c, const std::vector<Index>& rows, double mean,
                    bool mark_gaps);
  std::vector<std::string> learn_levels(const FeatureCells& train, Index c, const std::vector<Index>& rows,
                                        const CodingOptions& options);
  void add_column(std::string name, FeatureOrigin origin, double usual);
  /// For each of the table's own levels, its place among the training levels, or -1.
  [[nodiscard]] std::vector<Index> training_levels(const FeatureCells& cells, Index c) const;

  std::vector<ColumnReading> readings_;
  std::vector<ColumnCoding> codings_;
  std::vector<std::string> names_;
  std::vector<FeatureOrigin> origins_;
  std::vector<std::string> notes_;
  TableOutline outline_;
  bool has_category_ = false;
};

}  // namespace ermine
