#include <algorithm>
#include <unordered_map>

#include <ermine/base/parallel.hpp>
#include <ermine/data/row_choice.hpp>
#include <ermine/data/row_order.hpp>

namespace ermine {
namespace {

/// The place of a missing cell, on the scale where a column's numbers run from 0 to 1.
constexpr double missing_place = -0.7;

struct Extent {
  double low = infinity;
  double high = -infinity;

  void add(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  /// From 0 to 1, in any unit.
  [[nodiscard]] double place(double value) const {
    if (!std::isfinite(value)) return missing_place;
    return high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0;  // halves cannot overflow
  }
};

/// A number that tells sets of scores apart. The sine keeps sets with equal sums from having equal marks.
double mark_of(double score) { return 2 + std::sin(score); }

}  // namespace

RowOrder::RowOrder(const FeatureCells& cells, In labels, const std::vector<Index>& rows)
    : strata_(labels.begin(), labels.end()), scores_(labels.size()) {
  // A row starts from its label's distance from the mean, which stays the same when two classes swap names.
  Extent extent;
  for (const Index i : rows) extent.add(labels[i]);
  double sum = 0;
  double known = 0;
  for (const Index i : rows) {
    if (std::isnan(labels[i])) continue;
    sum += extent.place(labels[i]);
    ++known;
  }
  for (const Index i : rows) {
    scores_[i] = std::isnan(labels[i]) ? missing_place : std::abs(extent.place(labels[i]) - sum / known);
  }

  std::vector<Index> numbers;
  std::vector<Index> categories;
  for (Index c = 0; c < cells.columns(); ++c) (cells.is_category(c) ? categories : numbers).push_back(c);
  add_numbers(cells, numbers, rows);
  add_categories(cells, categories, rows);
  put_classes_in_order(rows);
}

/// Adds each cell's place in its column, times a weight that depends only on what the column holds.
void RowOrder::add_numbers(const FeatureCells& cells, const std::vector<Index>& columns,
                           const std::vector<Index>& rows) {
  std::vector<Extent> extents(columns.size());
  std::vector<double> sums(columns.size());
  std::vector<double> totals(columns.size());
  FeatureCells::Buffer buffer;
  for (const Index i : rows) {
    const In values = cells.row(i, buffer);
    const double share = mark_of(scores_[i]) / static_cast<double>(3 * rows.size());
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const double cell = values[columns[c]];
      if (!std::isfinite(cell)) continue;
      extents[c].add(cell);
      sums[c] += share * cell;
      totals[c] += share;
    }
  }
  std::vector<double> weights;
  for (std::size_t c = 0; c < columns.size(); ++c)
    weights.push_back(std::exp(extents[c].place(sums[c] / totals[c])));

  parallel_blocks(std::ssize(rows), cells.rows_in_a_block(), [&](Index first, Index size) {
    FeatureCells::Buffer own_buffer;
    for (const Index i : std::span(rows).subspan(first, size)) {
      const In values = cells.row(i, own_buffer);
      double sum = 0;
      for (std::size_t c = 0; c < columns.size(); ++c) sum += weights[c] * extents[c].place(values[columns[c]]);
      scores_[i] += sum;
    }
  });
}

/// A level is known by the rows that have it, and not by its name.
void RowOrder::add_categories(const FeatureCells& cells, const std::vector<Index>& columns,
                              const std::vector<Index>& rows) {
  const std::vector<double> before = scores_;
  for (const Index c : columns) {
    const std::vector<double> column = cells.column(c);
    std::vector<double> marks(cells.levels(c).size() + 1);  // the last is of missing cells
    const auto level_of = [&](Index i) {
      return std::isnan(column[i]) ? marks.size() - 1 : static_cast<std::size_t>(column[i]);
    };
    for (const Index i : rows) marks[level_of(i)] += mark_of(before[i]);
    for (const Index i : rows) scores_[i] += std::log(marks[level_of(i)]);
  }
}

void RowOrder::put_classes_in_order(const std::vector<Index>& rows) {
  double balance = 0;
  for (const Index i : rows) {
    if (std::isnan(strata_[i])) continue;
    if (std::abs(strata_[i]) != 1) return;
    balance += strata_[i] * mark_of(scores_[i]);
  }
  if (balance >= 0) return;
  for (double& stratum : strata_) stratum = -stratum;
}

std::vector<Index> RowOrder::draw(std::vector<Index> rows, Index count, Random& random) const {
  const auto key = [&](Index i) {
    return std::pair(std::isnan(strata_[i]) ? infinity : strata_[i], scores_[i]);
  };
  std::stable_sort(rows.begin(), rows.end(), [&](Index a, Index b) { return key(a) < key(b); });
  return stratified_sample(std::move(rows), strata_, count, random);
}

std::vector<Index> RowOrder::draw_groups(const std::vector<Index>& rows, const std::vector<std::string>& groups,
                                         Index count, Random& random) const {
  struct Group {
    std::vector<Index> rows;
    double mark = 0;
  };
  std::vector<Group> all;
  std::unordered_map<std::string, std::size_t> places;
  for (const Index i : rows) {
    const std::size_t place =
        groups[i].empty() ? all.size() : places.try_emplace(groups[i], all.size()).first->second;
    if (place == all.size()) all.emplace_back();
    all[place].rows.push_back(i);
    all[place].mark += mark_of(scores_[i]);
  }
  std::stable_sort(all.begin(), all.end(), [](const Group& a, const Group& b) { return a.mark < b.mark; });
  std::vector<Index> order = index_range(std::ssize(all));
  random.shuffle(order);

  std::vector<Index> drawn;
  for (const Index g : order) {
    const bool comes_nearer = 2 * std::ssize(drawn) + std::ssize(all[g].rows) < 2 * count;
    if (comes_nearer) drawn.insert(drawn.end(), all[g].rows.begin(), all[g].rows.end());
  }
  if (drawn.empty()) drawn = all[order[0]].rows;
  std::sort(drawn.begin(), drawn.end());
  return drawn;
}

}  // namespace ermine
