#include <algorithm>

#include <ermine/base/text.hpp>
#include <ermine/data/number_spelling.hpp>
#include <ermine/data/totals_row.hpp>

namespace ermine {
namespace {

/// Spreadsheets save their sums rounded.
constexpr double rounding = 1e-3;
/// With fewer terms, as in a column with two ones among zeros, a value equals the sum of the rest by chance.
constexpr Index fewest_terms = 3;
constexpr Index fewest_rows = 5;
/// The most columns that are summed, and rows that are tried, to find a total that is not in the last row.
constexpr Index most_tries = 4;

bool says_total(std::string_view word) {
  constexpr std::string_view names[] = {"total",  "totals", "grand total", "sum", "summe",
                                        "gesamt", "totale", "totaal",      "all", "overall"};
  if (word.ends_with(':')) word.remove_suffix(1);
  const auto same = [&](std::string_view name) {
    return std::ranges::equal(name, word,
                              [](char a, char b) { return a == (b | ' '); });  // in either letter case
  };
  return std::ranges::any_of(names, same);
}

/// A column's numbers, however they are spelled.
struct Summed {
  Summed(const Table& table, Index j) : cells(table.column(j)) {
    for (Index i = 0; i < table.rows; ++i) {
      double& cell = cells[i];
      if (is_text(cell))
        cell = parse_spelled(table.word(i, cell), table.marks.decimal).value_or(SpelledNumber{undefined}).value;
      if (std::isnan(cell)) continue;
      sum += cell;
      terms += cell != 0 ? 1 : 0;
    }
  }
  [[nodiscard]] bool is_total(Index i) const {
    return std::abs(2 * cells[i] - sum) <= rounding * std::abs(cells[i]);
  }
  [[nodiscard]] bool is_evidence(Index i) const { return terms > fewest_terms && cells[i] != 0 && is_total(i); }

  std::vector<double> cells;
  double sum = 0;
  Index terms = 0;
};

bool holds_totals(const Table& table, Index i, const std::vector<Index>& columns) {
  std::vector<double> scratch;
  const In cells = table.row(i, scratch);
  const bool named =
      std::ranges::any_of(cells, [&](double cell) { return is_text(cell) && says_total(table.word(i, cell)); });
  Index sums = 0;
  Index others = 0;
  for (const Index j : columns) {
    if (is_missing(cells[j]) ||
        (is_text(cells[j]) && !parse_spelled(table.word(i, cells[j]), table.marks.decimal)))
      continue;
    const Summed column(table, j);
    sums += column.is_evidence(i) ? 1 : 0;
    others += column.is_total(i) ? 0 : 1;
    if (others > 0 && !named) return false;
  }
  // Beside the word, some columns may hold means.
  if (named) return sums > 0;
  return sums > 1 ||
         (sums == 1 && table.columns() > 1 && std::ranges::count_if(cells, is_missing) == table.columns() - 1);
}

/// The last row, and any that is the sum of the others in the first column that has numbers.
std::vector<Index> candidates(const Table& table, const std::vector<Index>& columns) {
  std::vector<Index> rows{table.rows - 1};
  Index searched = 0;
  for (const Index j : columns) {
    const auto is_number = [&](Index i) { return !std::isnan(table.cell(i, j)); };
    if (!is_number(0) && !is_number(1) && !is_number(2)) continue;
    const Summed column(table, j);
    for (Index i = 0; i + 1 < table.rows && std::ssize(rows) <= most_tries; ++i) {
      if (column.is_evidence(i)) rows.push_back(i);
    }
    if (column.terms > fewest_terms || ++searched == most_tries) break;
  }
  return rows;
}

}  // namespace

void clear_totals_row(Table& table, const std::vector<std::string>& ignored) {
  if (table.numbers_only || table.rows < fewest_rows) return;
  std::vector<Index> columns;
  for (Index j = 0; j < table.columns(); ++j) {
    if (!names_an_id(table.names[j]) && std::ranges::count(ignored, table.names[j]) == 0) columns.push_back(j);
  }
  for (const Index i : candidates(table, columns)) {
    if (!holds_totals(table, i, columns)) continue;
    table.clear_row(i);
    table.totals_row = i;
    table.notes.push_back(table.line(i) +
                          " holds the sums of the other rows, and is left out; --keep-totals keeps it");
    return;
  }
}

}  // namespace ermine
