#include <ermine/measures/leaks.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/ranks.hpp>

namespace ermine {
namespace {

/// The errors' root mean square beside the label's, below which a sum is the label itself, or that rounded.
constexpr double exact_error = 1e-7;
constexpr double rounded_error = 1e-3;
/// A search over the columns fits a few rows by chance, so each term needs this many.
constexpr Index rows_for_a_term = 4;
constexpr Index most_terms = 64;
/// A rounded sum of more terms than this is simply a good model.
constexpr Index most_rounded_terms = 6;
/// A term of a sum of up to `most_terms` like ones takes at least this share of what is left of the label.
constexpr double least_share_taken = 0.01;
/// The search runs on so many rows, and its result is checked on all.
constexpr Index rows_searched = 1000;

/// Orthogonal matching pursuit: each step takes the column that best fits what the earlier ones left of `y`.
/// It gives the fewest columns that leave only rounding; failing that, those that leave `rounded_error`.
std::vector<Index> pursue(Matrix x, Vector y) {
  x.rowwise() -= x.colwise().mean();
  y.array() -= y.mean();
  const double whole = y.norm();
  const Eigen::ArrayXd lengths = column_squares(x);
  Eigen::ArrayXd left = lengths;  // of each column, outside the chosen ones' span
  Matrix basis(0, x.rows());
  std::vector<Index> chosen;
  std::vector<Index> rounded;
  while (std::ssize(chosen) < std::min(most_terms, x.rows() / rows_for_a_term) &&
         y.norm() > exact_error * whole) {
    Index best = 0;
    const double gain =
        (left > exact_error * lengths).select((x.transpose() * y).array().square() / left, 0).maxCoeff(&best);
    if (!(gain > least_share_taken * y.squaredNorm())) break;
    Vector direction = x.col(best);
    for (int pass = 0; pass < 2 && !chosen.empty(); ++pass)
      direction -= basis.transpose() * (basis * direction);
    direction.normalize();
    basis.conservativeResize(basis.rows() + 1, Eigen::NoChange);
    basis.bottomRows(1) = direction.transpose();
    y -= direction.dot(y) * direction;
    left -= (x.transpose() * direction).array().square();
    chosen.push_back(best);
    if (rounded.empty() && y.norm() <= rounded_error * whole) rounded = chosen;
  }
  return y.norm() <= exact_error * whole ? chosen : rounded;
}

}  // namespace

std::optional<Leak> leak_of_quantity(const Model& model, const std::vector<Index>& wild_rows) {
  const Problem& problem = model.problem;
  if (problem.penalised() == 0) return std::nullopt;
  Vector labels = problem.y;
  labels(wild_rows).setConstant(undefined);
  const std::vector<Index> searched = evenly_ranked(labels, rows_searched);
  std::vector<Index> columns =
      pursue(problem.x()(searched, Eigen::seqN(0, problem.penalised())), problem.y(searched));
  if (columns.empty()) return std::nullopt;
  std::sort(columns.begin(), columns.end());

  const Vector counted = labels.array().isFinite().cast<double>();
  const auto centred = [&](const auto& values) {
    return Matrix(values.rowwise() - counted.transpose() * values / counted.sum());
  };
  const Matrix x = centred(columns_of(problem.x(), columns));
  const Vector y = centred(problem.y);
  const std::optional<Factor> factor = Factor::of(x, counted, Vector::Zero(x.cols()));
  if (!factor) return std::nullopt;
  const Vector w = factor->solve(x.transpose() * counted.cwiseProduct(y));
  const Vector errors = (y - x * w).cwiseAbs();
  const double spread = std::sqrt(counted.dot(y.cwiseAbs2()) / counted.sum());
  const double error = std::sqrt(counted.dot(errors.cwiseAbs2()) / counted.sum()) / spread;
  if (!(error <= rounded_error)) return std::nullopt;

  Leak leak{.rounded = error > exact_error};
  const double negligible = std::max(error, exact_error) * spread;
  // A column that the search took early may turn out to have no part in the sum.
  const Vector parts = w.cwiseAbs().cwiseProduct((column_squares(x, in(counted)) / counted.sum()).cwiseSqrt());
  for (Index k = 0; k < parts.size(); ++k) {
    if (parts[k] > negligible) leak.features.push_back(model.scaling.kept()[columns[k]]);
  }
  if (leak.rounded && std::ssize(leak.features) > most_rounded_terms) return std::nullopt;
  for (const Index i : wild_rows) leak.exceptions += errors[i] > rounded_error * spread ? 1 : 0;
  return leak;
}

}  // namespace ermine
