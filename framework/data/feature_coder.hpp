#pragma once

#include <map>

#include <ermine/data/columns.hpp>
#include <ermine/model/design.hpp>

namespace ermine {

/// Turns a table's columns into a matrix. What it needs is learnt on the training rows alone: the levels of
/// each category, and the means that stand in for a missing cell or a level that training never saw.
class ERMINE_API FeatureCoder {
 public:
  /// Without a penalty, a category's first level is its reference and gets no column (without an intercept, the
  /// first category keeps all). Under a penalty, every level gets one, so that none is special.
  FeatureCoder(const Table& train, const std::vector<FeatureColumn>& columns, const std::vector<Index>& rows,
               const DrawRequest& request);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<FeatureOrigin>& origins() const { return origins_; }
  /// What was read as categories; "" if nothing was.
  [[nodiscard]] std::string describe() const;
  /// `columns` are this table's own, as `matching_columns` gives them. New levels are added to `notes`.
  [[nodiscard]] RowMatrix encode(const Table& table, const std::vector<Index>& columns,
                                 const std::vector<Index>& rows, std::vector<std::string>& notes) const;

 private:
  struct Coding {
    std::string name;
    Index first = 0;  ///< its first column in the matrix
    Index width = 1;
    std::map<std::string, Index> levels;  ///< lower-case text to column, or to -1 for the reference
  };
  void learn_levels(const Table& train, Index column, const std::vector<Index>& rows,
                    const DrawRequest& request);

  std::vector<Coding> codings_;
  std::vector<std::string> names_;
  std::vector<FeatureOrigin> origins_;
  std::vector<double> means_;
  std::vector<std::string> rare_levels_;
};

/// Where `table` has each of the training table's features; -1 where a sparse table lacks one.
ERMINE_API std::vector<Index> matching_columns(const Table& train, const std::vector<FeatureColumn>& columns,
                                               const Table& table);

}  // namespace ermine
