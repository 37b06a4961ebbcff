#pragma once

#include <ermine/base/random.hpp>
#include <ermine/data/feature_cells.hpp>

namespace ermine {

/// Draws rows at random by what they hold, not by where they stand. The same seed draws the same rows after the
/// file is shuffled, its columns are reordered, its levels or classes are renamed, or a unit is changed.
///
/// Each row gets a score that none of those changes moves, and rows are sorted by it before the seeded draw.
class ERMINE_API RowOrder {
 public:
  RowOrder() = default;
  /// `labels` has an entry for every row of the table. Only `rows` can be drawn.
  RowOrder(const FeatureCells& cells, In labels, const std::vector<Index>& rows);

  /// `count` of `rows`, in the table's order and stratified by label.
  [[nodiscard]] std::vector<Index> draw(std::vector<Index> rows, Index count, Random& random) const;
  /// The rows of whole groups: at least one group, and as near `count` rows as the draw allows. A row with no
  /// group's name is a group of its own.
  [[nodiscard]] std::vector<Index> draw_groups(const std::vector<Index>& rows,
                                               const std::vector<std::string>& groups, Index count,
                                               Random& random) const;

 private:
  void add_numbers(const FeatureCells& cells, const std::vector<Index>& columns,
                   const std::vector<Index>& rows);
  void add_categories(const FeatureCells& cells, const std::vector<Index>& columns,
                      const std::vector<Index>& rows);
  void put_classes_in_order(const std::vector<Index>& rows);

  std::vector<double> strata_;  ///< the labels, with two classes in an order that their names do not decide
  std::vector<double> scores_;
};

}  // namespace ermine
