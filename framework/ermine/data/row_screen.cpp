#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/row_screen.hpp>

namespace ermine {
namespace {

/// Incomplete rows are left out, as R leaves them, while they are at most one in so many.
constexpr Index rows_for_each_lost = 10;

/// Counts the missing cells, and gives each row's first missing feature, or -1.
std::vector<Index> find_gaps(const FeatureCells& cells, ScreenedRows& screened) {
  const Table& table = cells.table();
  std::vector<Index> first_gaps(table.rows, -1);
  screened.needs_filling.resize(table.rows);
  screened.gaps.resize(cells.columns());
  std::mutex mutex;
  parallel_blocks(table.rows, cells.rows_in_a_block(), [&](Index first, Index size) {
    FeatureCells::Buffer buffer;
    std::vector<Index> gaps(cells.columns());
    for (Index i = first; i < first + size; ++i) {
      if (i == table.totals_row) continue;
      const In values = cells.row(i, buffer);
      for (Index c = std::ssize(values) - 1; c >= 0; --c) {
        if (!std::isnan(values[c])) continue;
        first_gaps[i] = c;
        ++gaps[c];
        screened.needs_filling[i] = 1;
      }
    }
    const std::lock_guard lock(mutex);
    std::ranges::transform(gaps, screened.gaps, screened.gaps.begin(), std::plus());
  });
  return first_gaps;
}

void note_rows(ScreenedRows& screened, const std::vector<Index>& rows, const std::string& lack,
               const Table& table, Index j) {
  if (rows.empty()) return;
  screened.notes.push_back(fmt::format("left out {} {}, first at {}", count_of(std::ssize(rows), "row"), lack,
                                       table.where(rows[0], j)));
}

void screen_weights(const Table& table, const ColumnReading& reading, ScreenedRows& screened) {
  const std::optional<Index> j = table.find(reading.name);
  if (!j) return;  // test rows need none
  screened.weights =
      read_column(table, *j, reading.kind == ColumnKind::empty ? ColumnReading() : reading).values;
  std::vector<Index> lacking;
  for (Index i = 0; i < table.rows; ++i) {
    const double weight = screened.weights[i];
    if (weight < 0)
      throw InputError(table.where(i, *j), "the weight is " + in_quotes(number_text(weight)),
                       "A weight must be a number, 0 or more");
    if (!screened.left_out[i].empty()) continue;
    if (weight == 0) screened.left_out[i] = "zero weight";
    if (std::isnan(weight)) lacking.push_back(i);
  }
  screened.mark(lacking, "missing " + reading.name);
  note_rows(screened, lacking, "with no weight", table, *j);
}

/// "'a' (12), 'b' (3)", the emptiest in these rows first.
std::string columns_with_gaps(const FeatureCells& cells, const std::vector<Index>& rows) {
  constexpr std::size_t most_shown = 5;
  std::vector<Index> gaps(cells.columns());
  FeatureCells::Buffer buffer;
  for (const Index i : rows) {
    const In values = cells.row(i, buffer);
    for (Index c = 0; c < cells.columns(); ++c) gaps[c] += std::isnan(values[c]) ? 1 : 0;
  }
  std::vector<Index> order = index_range(cells.columns());
  std::erase_if(order, [&](Index c) { return gaps[c] == 0; });
  std::ranges::stable_sort(order, [&](Index a, Index b) { return gaps[a] > gaps[b]; });
  std::vector<std::string> shown;
  for (const Index c : order)
    shown.push_back(fmt::format("{} ({})", in_quotes(cells.readings()[c].name), gaps[c]));
  return join(shown, most_shown);
}

std::string treatment(Incomplete incomplete, bool training) {
  if (incomplete == Incomplete::drop) return "They are left out; --incomplete keep keeps them";
  if (incomplete == Incomplete::impute) return "They are filled in with training means";
  if (!training) return "They are kept and filled in from the training rows; --incomplete drop leaves them out";
  return "They are kept: a gap is a level of its own in a category, and the median with an indicator in a "
         "number "
         "column; --incomplete drop leaves them out";
}

void screen_features(const FeatureCells& cells, const ScreenOptions& options, ScreenedRows& screened) {
  const std::vector<Index> first_gaps = find_gaps(cells, screened);
  std::vector<Index> incomplete = screened.rows_with("");
  const Index usable = std::ssize(incomplete);
  std::erase_if(incomplete, [&](Index i) { return first_gaps[i] < 0; });
  if (incomplete.empty()) return;
  if (screened.incomplete == Incomplete::automatic)
    screened.incomplete =
        rows_for_each_lost * std::ssize(incomplete) <= usable ? Incomplete::drop : Incomplete::keep;
  if (screened.incomplete == Incomplete::drop) {
    for (const Index i : incomplete) screened.left_out[i] = "missing " + cells.readings()[first_gaps[i]].name;
  }
  screened.notes.push_back(fmt::format("{} of {} rows have missing cells, in {}; the first is at {}. {}",
                                       incomplete.size(), usable, columns_with_gaps(cells, incomplete),
                                       cells.table().line(incomplete[0]),
                                       treatment(screened.incomplete, options.training)));
}

}  // namespace

std::vector<Index> ScreenedRows::rows_with(const std::string& reason) const {
  std::vector<Index> rows;
  for (Index i = 0; i < std::ssize(left_out); ++i) {
    if (left_out[i] == reason) rows.push_back(i);
  }
  return rows;
}

void ScreenedRows::mark(const std::vector<Index>& rows, const std::string& reason) {
  for (const Index i : rows) left_out[i] = reason;
}

ScreenedRows screen_rows(const LabelledTable& tables, const FeatureCells& cells, std::vector<double> labels,
                         const std::optional<ColumnReading>& weights, const ScreenOptions& options) {
  const Table& table = cells.table();
  ScreenedRows screened{.labels = std::move(labels), .incomplete = options.incomplete};
  screened.left_out.resize(table.rows);
  if (table.totals_row) screened.left_out[*table.totals_row] = "totals row";
  if (!options.keep_unlabelled) {
    std::vector<Index> unlabelled = screened.rows_with("");
    std::erase_if(unlabelled, [&](Index i) { return !std::isnan(screened.labels[i]); });
    screened.mark(unlabelled, "missing label");
    note_rows(screened, unlabelled, "with no label", *tables.labels, tables.label_column);
  }
  if (weights) screen_weights(table, *weights, screened);
  screen_features(cells, options, screened);
  if (std::ranges::count(screened.left_out, "") == 0) {
    throw InputError(
        table.path,
        "no row can be used: " + (screened.notes.empty() ? "every weight is 0" : join(screened.notes)),
        "Check the columns that are named");
  }
  return screened;
}

}  // namespace ermine
