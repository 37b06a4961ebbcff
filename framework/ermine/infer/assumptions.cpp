#include <unordered_map>

#include <ermine/base/parallel.hpp>
#include <ermine/infer/assumptions.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/ranks.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

/// Two rows are near-copies if their squared distance is below this share of that of a typical pair.
constexpr double near_share = 0.2;
/// They matter if they add this share to the variance, and that is so many standard errors beyond chance.
constexpr double least_added_variance = 0.1;
constexpr double least_score = 3;
/// Neighbours are sought for at most so many rows, evenly spread over the predictions. That is enough to
/// show near-copies of a fifth of the rows.
constexpr Index most_rows_checked = 512;
constexpr Index rows_in_a_block = 128;

/// A variance that is understated by this factor turns a 5% test into one of 11%.
constexpr double large_ratio = 1.5;
constexpr double chance_limit = 0.01;

/// A column of groups has at least so many values, with at least two rows for each on average.
constexpr std::size_t fewest_groups = 10;
/// The correlation of scores within its groups is at least this, and so many standard errors above 0.
constexpr double least_correlation_in_groups = 0.15;
constexpr double least_score_of_groups = 5;

bool is_like_groups(const Eigen::Ref<const Vector, 0, Eigen::InnerStride<>>& values, const Vector& scores) {
  struct Group {
    double rows = 0;
    double sum = 0;
    double squares = 0;
  };
  std::unordered_map<double, Group> groups;
  for (Index i = 0; i < values.size(); ++i) {
    if (values[i] != std::round(values[i]) || 2 * std::ssize(groups) > values.size()) return false;
    Group& group = groups[values[i]];
    group = {group.rows + 1, group.sum + scores[i], group.squares + square(scores[i])};
  }
  double pairs = 0;
  double products = 0;
  for (const auto& [value, group] : groups) {
    pairs += group.rows * (group.rows - 1) / 2;
    products += (square(group.sum) - group.squares) / 2;
  }
  return groups.size() >= fewest_groups && products > least_correlation_in_groups * pairs &&
         products > least_score_of_groups * std::sqrt(pairs);
}

}  // namespace

bool has_near_copies(const Problem& problem, const Vector& z, const Vector& psi) {
  const Index d = problem.penalised();
  const Matrix x = problem.x().leftCols(d) * problem.features->rms().head(d).cwiseInverse().asDiagonal();
  const Vector squares = x.rowwise().squaredNorm();
  const double near = near_share * 2 * median(to_std(squares));
  const std::vector<Index> rows = evenly_ranked(z, most_rows_checked);
  // For each row that is checked, its score times the sum of its near-copies' scores.
  Vector products = Vector::Zero(std::ssize(rows));
  parallel_blocks(products.size(), rows_in_a_block, [&](Index first, Index size) {
    const std::vector<Index> block(rows.begin() + first, rows.begin() + first + size);
    const Matrix inner = Matrix(x(block, Eigen::all)) * x.transpose();
    for (Index k = 0; k < size; ++k) {
      const Index i = block[k];
      const auto is_near = squares.array() + squares[i] - 2 * inner.row(k).transpose().array() <= near;
      products[first + k] = psi[i] * (is_near.select(psi, 0).sum() - psi[i]);
    }
  });
  // A pair is counted from both of its rows, which doubles the variance of the sum.
  return products.sum() > least_added_variance * psi(rows).squaredNorm() &&
         products.sum() > least_score * std::sqrt(2) * products.norm();
}

Vector kurtosis_of_columns(const Problem& problem) {
  const auto x = problem.x().leftCols(problem.penalised());
  const Eigen::ArrayXd units = problem.features->rms().head(x.cols()).cwiseInverse();
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(x.cols());
  for (Index i = 0; i < x.rows(); ++i) sums += (x.row(i).transpose().array() * units).square().square();
  return sums / static_cast<double>(x.rows());
}

SpreadByColumn spread_by_column(const Problem& problem, const Vector& psi) {
  const auto x = problem.x().leftCols(problem.penalised());
  const auto n = static_cast<double>(x.rows());
  const Vector powers = psi.cwiseAbs2() / psi.cwiseAbs2().mean();
  SpreadByColumn found{column_squares(x, in(powers)).cwiseQuotient(column_squares(x))};
  // If the scores were shuffled, the ratio would have the mean 1 and this variance.
  const Eigen::ArrayXd variances =
      (kurtosis_of_columns(problem).array() - 1) * (powers.cwiseAbs2().mean() - 1) / n;
  const double critical = critical_value(1 - 2 * chance_limit / static_cast<double>(x.cols()));
  for (Index j = 0; j < x.cols(); ++j) {
    const bool beyond_chance = found.ratio[j] - 1 > critical * std::sqrt(variances[j]);
    found.plainly_unequal.push_back(found.ratio[j] > large_ratio && beyond_chance ? 1 : 0);
  }
  return found;
}

Vector curvature_imbalance(const Problem& problem, const Vector& curvatures) {
  Matrix parts = problem.x();
  // Column j of X (X'X)^-1 is a multiple of z. With too few rows for that, the column itself stands in.
  if (problem.rows() > problem.columns()) {
    if (const auto factor = Factor::of(problem.x(), Vector::Ones(problem.rows()), problem.on_penalised(0))) {
      factor->whiten(parts);
      factor->unwhiten(parts);
    }
  }
  const Eigen::ArrayXd ratios =
      column_squares(parts, in(curvatures)).cwiseQuotient(column_squares(parts)) / curvatures.mean();
  return ratios.max(ratios.inverse()).head(problem.penalised());
}

std::vector<Index> columns_like_groups(const MatrixIn& x, const Vector& psi) {
  // Normal scores have a variance of 1, and keep a few large errors from speaking for their groups.
  const Vector scores = normal_scores(psi);
  std::vector<Index> columns = index_range(x.cols());
  std::erase_if(columns, [&](Index j) { return !is_like_groups(x.col(j), scores); });
  return columns;
}

}  // namespace ermine
