#pragma once

#include <unordered_map>

#include <ermine/data/table.hpp>

namespace ermine {

/// A table that is filled cell by cell, for formats whose cells have types. Every cell starts as missing.
class ERMINE_API StoredTable : public Table {
 public:
  StoredTable(std::string file, std::vector<std::string> column_names);

  /// InputError if they could not fit in memory.
  void require_room(Index count) const;
  /// Each adds rows as they are needed.
  void set_number(Index i, Index j, double number);
  void set_text(Index i, Index j, std::string_view text);

  [[nodiscard]] In row(Index i, std::vector<double>& scratch) const override;
  [[nodiscard]] std::string_view word(Index i, double cell) const override;
  void clear_row(Index i) override;

 private:
  double& place(Index i, Index j);

  std::vector<double> cells_;
  std::vector<std::string> words_;
  std::unordered_map<std::string, Index> known_words_;
};

/// The table with its rows as columns. If its first column holds names, they name the new columns, and its
/// header becomes a first column of ids.
std::unique_ptr<Table> transposed(const Table& table);

}  // namespace ermine
