#pragma once

#include <string>
#include <vector>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

/// Numbers or texts. An undefined or infinite number is an empty cell.
struct ERMINE_API Column {
  std::string name;
  std::vector<double> numbers;
  std::vector<std::string> texts;

  [[nodiscard]] Index size() const { return std::ssize(numbers) + std::ssize(texts); }
  /// For people: four digits, and whole numbers in full.
  [[nodiscard]] std::string brief(Index row) const;
};

struct ERMINE_API DataTable {
  std::string name;  ///< its file is name.csv
  std::vector<Column> columns;

  [[nodiscard]] Index rows() const { return columns.empty() ? 0 : columns[0].size(); }
  [[nodiscard]] const Column* find(const std::string& column) const;

  /// Adds a column, or replaces the one of that name.
  void set(const std::string& column, In numbers);
  void set(const std::string& column, std::vector<std::string> texts);

  /// Some rows of some columns. A column that does not exist, or is empty in those rows, is left out.
  [[nodiscard]] DataTable excerpt(const std::vector<Index>& chosen,
                                  const std::vector<std::string>& names) const;
};

/// Numbers round-trip. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string to_csv(const DataTable& table);

/// Aligned for a terminal.
std::string to_text(const DataTable& table);

}  // namespace ermine
