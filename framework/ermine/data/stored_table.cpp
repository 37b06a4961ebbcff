#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/stored_table.hpp>

namespace ermine {

namespace {

/// Whether the first column names the rows: with words, or under a header, with whole numbers that all differ.
bool holds_names(const Table& table, std::vector<double> first) {
  if (names_an_id(table.names[0]) || std::ranges::any_of(first, is_text)) return true;
  if (!table.has_header || !std::ranges::all_of(first, [](double cell) { return cell == std::trunc(cell); }))
    return false;
  std::ranges::sort(first);
  return std::ranges::adjacent_find(first) == first.end();
}

}  // namespace

StoredTable::StoredTable(std::string file, std::vector<std::string> column_names) {
  path = std::move(file);
  names = std::move(column_names);
  typed = true;
}

void StoredTable::require_room(Index count) const {
  require_memory(2 * static_cast<double>(count) * static_cast<double>(columns()), path,
                 fmt::format("a table of {} x {}", count, columns()));
}

double& StoredTable::place(Index i, Index j) {
  if (i >= rows) {
    rows = i + 1;
    if (static_cast<std::size_t>(rows * columns()) > cells_.capacity()) require_room(rows);
    cells_.resize(rows * columns(), undefined);
  }
  return cells_[i * columns() + j];
}

void StoredTable::set_number(Index i, Index j, double number) {
  place(i, j) = std::isnan(number) ? undefined : number;  // a NaN's payload must not pass for text
}

void StoredTable::set_text(Index i, Index j, std::string_view text) {
  text = trim(text);
  if (text.empty()) return set_number(i, j, undefined);
  const auto [known, is_new] = known_words_.try_emplace(std::string(text), std::ssize(words_));
  if (is_new) words_.emplace_back(text);
  place(i, j) = text_cell(known->second);
}

In StoredTable::row(Index i, std::vector<double>& /*scratch*/) const {
  return In(cells_).subspan(i * columns(), columns());
}

std::string_view StoredTable::word(Index /*i*/, double cell) const { return words_[text_index(cell)]; }

void StoredTable::clear_row(Index i) { std::fill_n(cells_.begin() + i * columns(), columns(), undefined); }

std::unique_ptr<Table> transposed(const Table& table) {
  const std::vector<double> first = table.column(0);
  const bool named = holds_names(table, first);
  const Index skipped = named ? 1 : 0;
  const Index id_columns = table.has_header ? 1 : 0;
  std::vector<std::string> names(id_columns);
  std::unordered_map<std::string, Index> uses;
  std::vector<std::string> repeated;
  for (Index i = 0; i < table.rows; ++i) {
    std::string name = named ? table.text(i, first[i]) : "";
    if (name.empty()) name = fmt::format("x{}", i + 1);
    const Index use = ++uses[name];
    if (use == 2) repeated.push_back(in_quotes(name));
    names.push_back(use == 1 ? name : fmt::format("{} ({})", name, use));
  }

  auto turned = std::make_unique<StoredTable>(table.path, std::move(names));
  turned->notes = table.notes;
  turned->marks = table.marks;
  turned->typed = table.typed;
  turned->has_header = named;
  if (!repeated.empty())
    turned->notes.push_back("names that come more than once are numbered: " + join(repeated));
  turned->require_room(table.columns());
  for (Index j = skipped; j < table.columns() && table.has_header; ++j)
    turned->set_text(j - skipped, 0, table.names[j]);
  std::vector<double> scratch;
  for (Index i = 0; i < table.rows; ++i) {
    const In cells = table.row(i, scratch);
    for (Index j = skipped; j < table.columns(); ++j) {
      if (is_text(cells[j])) {
        turned->set_text(j - skipped, i + id_columns, table.word(i, cells[j]));
      } else {
        turned->set_number(j - skipped, i + id_columns, cells[j]);
      }
    }
  }
  return turned;
}

}  // namespace ermine
