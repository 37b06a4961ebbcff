#include <algorithm>

#include <ermine/base/progress.hpp>
#include <ermine/fit/prox_jacobian.hpp>
#include <ermine/loo/strength_scorer.hpp>
#include <ermine/loo/tune.hpp>

namespace ermine {
namespace {

struct Grid {
  std::vector<double> factors;
  Index lead = 0;            ///< the points before the smallest columns begin to count
  Index longest_search = 0;  ///< the points up to which a fit with freedom to spare is followed
};

Grid default_grid(const Problem& problem, Index count) {
  Vector w = Vector::Zero(problem.columns());
  if (problem.intercept()) w[problem.penalised()] = best_constant(problem).value_or(0);
  const auto [z, gradient] = loss_gradient(problem, w);
  const double curvature = std::max(1e-6, problem.curvatures(z).sum() / problem.weights.sum());
  const double step = 1 / (curvature * problem.features->rms().head(problem.penalised()).cwiseAbs2().mean());
  Vector free_step = -step * gradient;
  free_step.tail(problem.columns() - problem.penalised()).setZero();
  // The share of a gradient step from zero that the penalty, times this factor, lets through.
  const auto passed = [&](double factor) {
    return apply_prox(problem, free_step, factor * step).norm() / free_step.norm();
  };
  // With many features, the leading directions have d / n times the average curvature.
  const double wide =
      std::max(1.0, static_cast<double>(problem.columns()) / static_cast<double>(problem.rows()));
  double low = 1e-30;
  double high = 1e30;
  for (int halving = 0; halving < 30; ++halving)
    (passed(std::sqrt(low * high)) > 0.01 / wide ? low : high) = std::sqrt(low * high);
  const double decades = passed(2 * high) > 0 ? 7.5 : (wide > 1 ? 2 : 3.5);
  const double spacing = decades / static_cast<double>(count - 1);
  // Columns of a smaller scale need a weaker penalty: under ridge, by the square of the ratio.
  const auto squares = problem.features->rms().head(problem.penalised()).cwiseAbs2();
  const double spread = std::log10(squares.mean() / squares.minCoeff()) / (decades > 7 ? 1 : 2);
  Grid grid{{}, static_cast<Index>(std::min(spread, 16.0) / spacing)};
  grid.longest_search = grid.lead + static_cast<Index>((decades > 7 ? 9 : 5) / spacing);
  for (Index k = 0; k < count + grid.lead; ++k)
    grid.factors.push_back(high * std::pow(10, -spacing * static_cast<double>(k)));
  return grid;
}

}  // namespace

TunePath tune(const Problem& problem, const Metric& metric, const TuneOptions& options) {
  const SerialScope small(problem.rows() * problem.x().size() < 100000);
  Grid grid = options.factors.empty() ? default_grid(problem, options.count) : Grid{options.factors};
  std::vector<double>& factors = grid.factors;
  std::sort(factors.begin(), factors.end(), std::greater());
  StrengthScorer scorer(problem, metric, options);
  TunePath path;
  path.exact = scorer.exact();
  Progress progress("tuning", std::ssize(factors));
  const std::size_t planned = factors.size();
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const double factor = factors[k];
    TunePath::Point point{factor, undefined, undefined, 0};
    try {
      point = scorer.at(factor);
    } catch (const ComputeError&) {
      if (path.best < 0) throw;
    }
    path.points.push_back(point);
    progress.advance(1);
    const Index last = std::ssize(path.points) - 1;
    if (std::isfinite(point.score) && (path.best < 0 || point.score < path.points[path.best].score)) {
      path.best = last;
      scorer.keep();
    }
    if (path.best < 0 || !options.factors.empty() || last < 3) continue;
    const double least = path.points[path.best].score;
    const double fall = path.points[last - 1].score - point.score;
    const bool used_up = !(point.saturation < 0.85 && point.df < 0.95 * static_cast<double>(problem.columns()));
    const bool turned = used_up && last >= std::max(path.best, grid.lead) + 3 && !(fall > 0) &&
                        !scorer.is_cheap() && !(point.score < least + 0.03 * std::abs(least));
    const bool flat = std::abs(fall) <= 1e-4 * std::abs(path.points[0].score - point.score) &&
                      std::abs(fall) <= 1e-3 * std::abs(point.score);
    path.still_falling = path.best == last && !flat;
    if (turned || (flat && point.df > 0.99 * static_cast<double>(problem.columns()))) break;
    const bool go_on = (path.still_falling && k + 1 < 2 * planned) || (!used_up && last < grid.longest_search);
    if (go_on && k + 1 == factors.size()) factors.push_back(factor * factors[1] / factors[0]);
  }
  if (path.best < 0)
    throw ComputeError(
        "no penalty strength on the path has a defined score. Add a ridge term, or give 'factors'");
  path.w = scorer.kept_w();
  return path;
}

}  // namespace ermine
