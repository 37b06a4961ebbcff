#pragma once

#include <ermine/data/column_reading.hpp>

namespace ermine {

/// A table's features, each cell read as a number: a value, a place in its category's `levels`, or `undefined`.
/// It refers to the table and the readings, which must outlive it.
class ERMINE_API FeatureCells {
 public:
  /// `places` says where the table has each feature; -1 where a sparse table lacks one, which is then 0.
  FeatureCells(const Table& table, const std::vector<ColumnReading>& readings, std::vector<Index> places);

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const std::vector<ColumnReading>& readings() const { return readings_; }
  [[nodiscard]] Index columns() const { return std::ssize(places_); }
  [[nodiscard]] Index place(Index c) const { return places_[c]; }
  [[nodiscard]] bool is_category(Index c) const { return readings_[c].kind == ColumnKind::category; }
  [[nodiscard]] const std::vector<Level>& levels(Index c) const { return read_[c].levels; }

  struct Buffer {
    std::vector<double> cells;
    std::vector<double> values;
  };
  /// InputError at a cell that does not fit its column.
  [[nodiscard]] In row(Index i, Buffer& buffer) const;
  [[nodiscard]] std::vector<double> column(Index c) const;
  /// So many rows make a task that is worth a thread.
  [[nodiscard]] Index rows_in_a_block() const { return 1 + 500000 / (1 + table_.columns()); }

 private:
  /// Plain number columns that stand side by side in the table, and so are copied at once.
  struct Stretch {
    Index first;
    Index count;
  };

  const Table& table_;
  const std::vector<ColumnReading>& readings_;
  std::vector<Index> places_;
  std::vector<Stretch> stretches_;
  std::vector<ColumnValues> read_;      ///< empty for plain numbers, which are taken from the table as needed
  std::vector<Index> read_beforehand_;  ///< the others
};

}  // namespace ermine
