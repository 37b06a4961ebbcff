#include <ermine/numerics/factor.hpp>
#include <ermine/problem/kinks.hpp>
#include <ermine/solve/determined_fit.hpp>
#include <ermine/solve/separation.hpp>

namespace ermine {
namespace {

/// An entry of an open direction that is smaller than this, beside the whole, is rounding. The directions come
/// from a solve that keeps about nine digits.
constexpr double least_entry = 1e-7;

/// The columns to keep, and those that repeat them. The intercept is always kept.
std::pair<std::vector<Index>, std::vector<Index>> split_columns(const Problem& problem, const Vector& weights) {
  std::vector<Index> order = index_range(problem.columns());
  if (problem.intercept()) std::rotate(order.begin(), order.end() - 1, order.end());
  const std::vector<Index> redundant = redundant_columns(problem.x(), weights, order);
  std::vector<Index> kept = index_range(problem.columns());
  std::erase_if(kept, [&](Index j) { return std::count(redundant.begin(), redundant.end(), j) > 0; });
  return {kept, redundant};
}

}  // namespace

Matrix open_directions(const Problem& problem, const Vector& weights) {
  const auto [kept, redundant] = split_columns(problem, weights);
  Matrix directions = Matrix::Zero(std::ssize(redundant), problem.columns());
  if (redundant.empty()) return directions;
  const Matrix x = columns_of(problem.x(), kept);
  const std::optional<Factor> factor = Factor::of(x, weights, Vector::Zero(x.cols()));
  if (!factor) return Matrix::Identity(problem.columns(), problem.columns());
  // A redundant column, less its regression on the kept ones, is zero on these rows.
  for (Index k = 0; k < directions.rows(); ++k) {
    const Vector column = problem.x().col(redundant[k]);
    directions(k, redundant[k]) = 1;
    directions(k, kept) = -factor->solve(x.transpose() * weights.cwiseProduct(column)).transpose();
  }
  return directions;
}

Problem determined_part(const Problem& problem, const DeterminedFit& fitted) {
  if (std::ssize(fitted.rows) == problem.rows() && std::ssize(fitted.columns) == problem.columns())
    return problem;
  return {std::make_shared<Features>(problem.x()(fitted.rows, fitted.columns), problem.intercept()),
          problem.y(fitted.rows), problem.weights(fitted.rows), problem.loss, problem.penalty};
}

DeterminedFit fit_determined(const Problem& problem, const Vector& start) {
  const Solution whole = solve(problem, start, to_rounding);
  DeterminedFit result{whole.outcome, index_range(problem.rows()), index_range(problem.columns()), whole.w};
  if (whole.outcome == Outcome::converged || whole.outcome == Outcome::one_class) return result;

  const Vector weights = problem.without(find_separation(problem).rows).weights;
  std::erase_if(result.rows, [&](Index i) { return weights[i] == 0; });
  result.outcome = Outcome::separable;
  if (result.rows.empty()) return result;
  result.columns = split_columns(problem, weights).first;
  if (result.columns.empty()) return result;

  const Solution part = solve(determined_part(problem, result), {}, to_rounding);
  result.outcome = part.outcome;
  result.w.setZero();
  result.w(result.columns) = part.w;
  result.open = open_directions(problem, weights);
  if (part.outcome != Outcome::not_unique) return result;
  // A loss with straight stretches may still leave a direction open, where no row that it moves is curved.
  const Vector z = problem.x() * result.w;
  result.open = open_directions(problem, weights.cwiseMin(least_curvatures(problem, 0, in(z), z, 0)));
  if (result.open.rows() > 0) result.outcome = Outcome::converged;
  return result;
}

std::vector<char> left_open(const Scaling& scaling, const Matrix& directions) {
  const Index features = scaling.scale().size();
  std::vector<char> open(features + 1);
  if (directions.rows() == 0) return open;
  const Vector intercept = scaling.intercept_form();
  const Vector& rms = scaling.features()->rms();
  for (Index k = 0; k < directions.rows(); ++k) {
    const Vector direction = directions.row(k);
    const Vector entries = direction.cwiseProduct(rms);
    const double least = least_entry * entries.norm();
    for (Index j = 0; j < std::ssize(scaling.kept()); ++j) {
      if (std::abs(entries[j]) > least) open[scaling.kept()[j]] = 1;
    }
    if (std::abs(intercept.dot(direction)) > least * intercept.cwiseQuotient(rms).norm()) open[features] = 1;
  }
  return open;
}

}  // namespace ermine
