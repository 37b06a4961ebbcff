#include <set>

#include <ermine/base/parallel.hpp>
#include <ermine/base/vector_math.hpp>
#include <ermine/problem/wild_values.hpp>

namespace ermine {
namespace {

/// How far out a wild value is, in root mean squares of the others.
constexpr double least_distance = 8;
/// It is also this many times as far as the next value. Where that one is far out itself, the column has a long
/// tail, and the gap must be as large as that value's own distance, up to `widest_gap`.
constexpr double narrowest_gap = 3;
constexpr double widest_gap = 8;
/// A few values say little about their own spread, so among them the gap is wider than the range of a byte.
/// That leaves a sparse column's few non-zeros alone, such as a pixel that is 1, 2, 3 and 255.
constexpr double gap_among_few = 300;
constexpr Index fewest_others = 3;
constexpr Index enough_others = 9;
constexpr Index enough_others_if_sparse = 20;
/// Wild values hold at least this share of the sum of squares. Less moves the scale by about a tenth at most.
constexpr double least_share = 0.2;
/// In a skewed column, a value within so many standard deviations of the others on a logarithmic scale is an
/// ordinary part of the tail. In 25 lognormal values, the other rules alone would find one in 20 columns.
constexpr double least_log_distance = 4.5;
/// Among many rows with wild values, one stands clear if it is this many times as far out as they are.
constexpr double gap_between_rows = 10;

/// Gross errors are few: up to three rows, or 2% of them, or 50.
Index most_wild(Index rows) {
  if (rows < 20) return 1;
  return std::clamp<Index>(rows / 50, 3, 50);
}

double gap_needed(Index others, Index non_zero, double next_in_rms) {
  const bool sparse = 2 * non_zero < others;
  if (non_zero < fewest_others) return infinity;
  if (non_zero < (sparse ? enough_others_if_sparse : enough_others)) return gap_among_few;
  return std::clamp(next_in_rms, narrowest_gap, widest_gap);
}

/// A quick test that most columns fail. If k values are `least_distance` out, the farthest is this far in units
/// of the whole column's spread; `slack` allows for the mean that they have moved.
bool may_hold_wild(Index rows, double rms, double farthest) {
  constexpr double slack = 0.7;
  const auto n = static_cast<double>(rows);
  const auto k = static_cast<double>(most_wild(rows));
  const double least_square = std::max(n / (n / square(least_distance) + k), least_share * n / k);
  return rms > 0 && square(farthest / rms) > slack * least_square;
}

double skewness(const Eigen::ArrayXd& values) {
  const Eigen::ArrayXd centred = values - values.mean();
  return (centred / std::sqrt(centred.square().mean())).cube().mean();
}

/// Takes out of `rows` those in the upper tail that are ordinary on a logarithmic scale, if that scale makes
/// the other values more symmetric. Its zero is put just below their least, so that no unit or origin matters.
void drop_ordinary_tail(const Vector& values, std::vector<Index>& rows) {
  constexpr double offset_share = 0.25;  // of the distance from the least value to the median
  std::vector<Index> others = rows_other_than(rows, values.size());
  const double least = values(others).minCoeff();
  std::erase_if(others, [&](Index i) { return values[i] == least; });  // such as a sparse column's zeros
  if (others.empty()) return;
  const double zero = least - offset_share * (median(to_std(values(others))) - least);
  const Eigen::ArrayXd logs = (values(others).array() - zero).log();
  if (!(std::abs(skewness(logs)) < skewness(values(others)))) return;
  const double limit = logs.mean() + least_log_distance * std::sqrt((logs - logs.mean()).square().mean());
  std::erase_if(rows, [&](Index i) { return values[i] > least && std::log(values[i] - zero) < limit; });
}

std::optional<WildColumn> examine(const Vector& values, Index column, bool centred) {
  const double middle = centred ? median(to_std(values)) : 0;
  std::vector<Index> rows = wild_distances((values.array() - middle).abs());
  for (const double side : {1.0, -1.0}) {
    if (!rows.empty()) drop_ordinary_tail(side * values, rows);
  }
  if (rows.empty()) return std::nullopt;
  const Eigen::ArrayXd others = values(rows_other_than(rows, values.size()));
  const double centre = centred ? others.mean() : 0;
  const double scale = std::sqrt((others - centre).square().mean());
  const double severity = std::abs(values[rows[0]] - centre) / scale;
  return WildColumn{column, std::move(rows), severity};
}

/// `columns` are in order, from the most severe.
void keep_those_that_stand_clear(std::vector<WildColumn>& columns, Index rows) {
  std::set<Index> wild_rows;
  for (const WildColumn& column : columns) {
    wild_rows.insert(column.rows.begin(), column.rows.end());
    if (std::ssize(wild_rows) <= most_wild(rows)) continue;
    const double bar = gap_between_rows * column.severity;
    std::erase_if(columns, [bar](const WildColumn& one) { return one.severity < bar; });
    return;
  }
}

}  // namespace

std::vector<Index> wild_distances(const Vector& distances) {
  const Index n = distances.size();
  const Index most = most_wild(n);
  if (n <= most || !distances.allFinite()) return {};
  const double total = distances.squaredNorm();
  if (static_cast<double>(most) * square(distances.maxCoeff()) < least_share * total) return {};
  std::vector<Index> order = index_range(n);
  std::partial_sort(order.begin(), order.begin() + most + 1, order.end(), [&](Index a, Index b) {
    return std::pair(-distances[a], a) < std::pair(-distances[b], b);
  });
  const Index non_zero = (distances.array() > 0).count();
  double others = 0;  // their sum of squares
  for (Index k = most + 1; k < n; ++k) others += square(distances[order[k]]);
  for (Index count = most; count > 0; --count) {
    const double next = distances[order[count]];
    others += square(next);
    const double rms = std::sqrt(others / static_cast<double>(n - count));
    const double nearest = distances[order[count - 1]];
    if (nearest > least_distance * rms && others < (1 - least_share) * total &&
        nearest > gap_needed(n - count, non_zero - count, next / rms) * next) {
      return {order.begin(), order.begin() + count};
    }
  }
  return {};
}

std::vector<WildColumn> find_wild_columns(const MatrixIn& x, bool centred, const Vector& rms,
                                          const Vector& farthest) {
  constexpr Index cells_in_a_task = 100000;
  std::vector<Index> suspects = index_range(x.cols());
  std::erase_if(suspects, [&](Index j) { return !may_hold_wild(x.rows(), rms[j], farthest[j]); });
  std::vector<std::optional<WildColumn>> found(suspects.size());
  parallel_blocks(std::ssize(suspects), 1 + cells_in_a_task / x.rows(), [&](Index first, Index size) {
    for (Index k = first; k < first + size; ++k) found[k] = examine(x.col(suspects[k]), suspects[k], centred);
  });
  std::vector<WildColumn> columns;
  for (std::optional<WildColumn>& column : found) {
    if (column) columns.push_back(std::move(*column));
  }
  std::stable_sort(columns.begin(), columns.end(),
                   [](const WildColumn& a, const WildColumn& b) { return a.severity > b.severity; });
  keep_those_that_stand_clear(columns, x.rows());
  return columns;
}

std::vector<Index> rows_of(const std::vector<WildColumn>& columns) {
  std::set<Index> rows;
  for (const WildColumn& column : columns) rows.insert(column.rows.begin(), column.rows.end());
  return {rows.begin(), rows.end()};
}

std::vector<Index> rows_other_than(const std::vector<Index>& rows, Index count) {
  std::vector<char> listed(count);
  for (const Index i : rows) listed[i] = 1;
  std::vector<Index> others = index_range(count);
  std::erase_if(others, [&](Index i) { return listed[i] != 0; });
  return others;
}

}  // namespace ermine
