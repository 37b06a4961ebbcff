#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/table.hpp>

namespace ermine {

std::string Table::text(Index i, double cell) const {
  if (is_text(cell)) return std::string(word(i, cell));
  // Ids are mostly whole numbers, which are quicker to write as such.
  if (cell == std::trunc(cell) && std::abs(cell) < 1e15) return std::to_string(static_cast<std::int64_t>(cell));
  return std::isnan(cell) ? "" : number_text(cell);
}

std::string Table::line(Index i) const { return fmt::format("{}, row {}", path, i + 1); }

std::string Table::where(Index i, Index j) const {
  return fmt::format("{}, column {} ({})", line(i), j + 1, in_quotes(names[j]));
}

std::vector<double> Table::column(Index j) const {
  std::vector<double> cells(rows);
  for (Index i = 0; i < rows; ++i) cells[i] = cell(i, j);
  return cells;
}

double Table::cell(Index i, Index j) const {
  std::vector<double> scratch;
  return row(i, scratch)[j];
}

std::vector<std::string> Table::texts(Index j) const {
  std::vector<std::string> all;
  all.reserve(rows);
  for (Index i = 0; const double cell : column(j)) all.push_back(text(i++, cell));
  return all;
}

std::optional<Index> Table::find(const std::string& name) const {
  auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    const auto alike = [wanted = lower_case(name)](const std::string& own) {
      return lower_case(own) == wanted;
    };
    if (std::count_if(names.begin(), names.end(), alike) != 1) return std::nullopt;
    found = std::find_if(names.begin(), names.end(), alike);
  }
  return found - names.begin();
}

Index Table::require(const std::string& name, const std::string& asked_at) const {
  if (const auto found = find(name)) return *found;
  throw InputError(asked_at, fmt::format("{} has no column {}", path, in_quotes(name)), suggest(name, names));
}

RowMatrix as_numbers(const Table& table) {
  require_memory(static_cast<double>(table.rows) * static_cast<double>(table.columns()), table.path,
                 "the table");
  RowMatrix numbers(table.rows, table.columns());
  std::vector<double> scratch;
  for (Index i = 0; i < table.rows; ++i) {
    const In cells = table.row(i, scratch);
    for (Index j = 0; j < table.columns(); ++j) {
      if (!std::isfinite(cells[j])) {
        throw InputError(table.where(i, j), in_quotes(table.text(i, cells[j])) + " is not a number",
                         "This file must hold numbers alone");
      }
      numbers(i, j) = cells[j];
    }
  }
  return numbers;
}

bool names_an_id(const std::string& name) {
  const std::string lower = lower_case(name);
  for (const char* whole :
       {"", "id", "rowid", "rownames", "row.names", "unnamed: 0", "uuid", "__index_level_0__"}) {
    if (lower == whole) return true;
  }
  for (const char* joint : {"_", " ", ".", "-"}) {
    if (lower.ends_with(joint + std::string("id")) || lower.starts_with("id" + std::string(joint))) return true;
  }
  const bool camel_case = name.size() > 2 && name[name.size() - 3] >= 'a' && name[name.size() - 3] <= 'z';
  return camel_case && (name.ends_with("Id") || name.ends_with("ID"));
}

}  // namespace ermine
