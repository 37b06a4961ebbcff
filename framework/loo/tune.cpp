#include <algorithm>

#include <ermine/base/progress.hpp>
#include <ermine/fit/local_model.hpp>
#include <ermine/fit/prox_jacobian.hpp>
#include <ermine/loo/test_error.hpp>
#include <ermine/loo/tune.hpp>

namespace ermine {
namespace {

std::vector<double> default_factors(const Problem& problem, Index count) {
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
  std::vector<double> factors(count);
  for (Index k = 0; k < count; ++k)
    factors[k] = high * std::pow(10, -decades * static_cast<double>(k) / static_cast<double>(count - 1));
  return factors;
}

/// A row that is alone in its class has no prediction at any strength, so it is left out of every score.
double mean_score(const Problem& problem, const TuneOptions& options, const Vector& predictions,
                  const Vector& weights) {
  Vector errors(predictions.size());
  if (options.metric != nullptr) {
    options.metric->error(*problem.loss, in(predictions), in(problem.y), out(errors));
  } else {
    problem.loss->value(in(predictions), in(problem.y), out(errors));
  }
  errors = predictions.array().isFinite().select(errors, undefined);
  return (weights.array() > 0).select(weights.cwiseProduct(errors), 0).sum() / weights.sum();
}

TunePath::Point score(const Problem& problem, Fit& fitted, const TuneOptions& options, bool exact,
                      const Vector& weights) {
  TunePath::Point point{0, undefined, undefined, (fitted.w.head(problem.penalised()).array() != 0).count()};
  if (exact) {
    Vector predictions = Vector::Constant(problem.rows(), undefined);
    point.df = leave_one_out(problem, fitted, LooMethod::exact, [&](const DeletionBlock& block) {
                 for (Index k = 0; const Index i : block.rows)
                   predictions[i] = fitted.z[i] + problem.x().row(i).dot(block.changes.row(k++));
               }).leverage.sum();
    point.score = mean_score(problem, options, predictions, weights);
    return point;
  }
  const std::optional<LocalModel> local = LocalModel::active(problem, fitted.w, fitted.z);
  if (!local) return point;
  const Vector gaps = 1 - local->leverage().array();
  point.df = local->leverage().sum();
  if (options.criterion == TuneCriterion::loo) {
    point.score = mean_score(problem, options,
                             fitted.z + local->slopes.cwiseProduct(local->reach).cwiseQuotient(gaps), weights);
  } else {
    const Vector errors = problem.y - fitted.z - point.df / local->curvatures.dot(gaps) * local->slopes;
    point.score =
        options.criterion == TuneCriterion::risk ? errors.cwiseAbs().mean() : errors.cwiseAbs2().mean();
  }
  return point;
}

}  // namespace

TunePath tune(const Problem& problem, const TuneOptions& options) {
  std::vector<double> factors =
      options.factors.empty() ? default_factors(problem, options.count) : options.factors;
  std::sort(factors.begin(), factors.end(), std::greater());
  const auto n = static_cast<double>(problem.rows());
  const bool cheap = problem.penalty->elastic() && n * n * (30 + static_cast<double>(problem.columns())) <= 3e8;
  TunePath path;
  path.exact = options.criterion == TuneCriterion::loo && options.exact.value_or(cheap);
  const Vector weights = problem.without(sole_supports(problem)).weights;
  Progress progress("tuning", std::ssize(factors));
  Problem scaled = problem;
  Vector w;
  const std::size_t planned = factors.size();
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const double factor = factors[k];
    scaled.penalty = problem.penalty->scaled(factor);
    TunePath::Point point{factor, undefined, undefined, 0};
    try {
      Fit fitted = fit(scaled, default_tolerance, w);
      point = score(scaled, fitted, options, path.exact, weights);
      point.factor = factor;
      w = fitted.w;
    } catch (const ComputeError&) {
      if (path.best < 0) throw;
    }
    path.points.push_back(point);
    progress.advance(1);
    const Index last = std::ssize(path.points) - 1;
    if (std::isfinite(point.score) && (path.best < 0 || point.score < path.points[path.best].score)) {
      path.best = last;
      path.w = w;
    }
    if (path.best < 0 || !options.factors.empty() || last < 3) continue;
    const double least = path.points[path.best].score;
    const bool turned = last >= path.best + 3 && !(point.score < least + 0.03 * std::abs(least));

    const double fall = path.points[last - 1].score - point.score;
    const bool flat = std::abs(fall) <= 1e-4 * std::abs(path.points[0].score - point.score) &&
                      std::abs(fall) <= 1e-3 * std::abs(point.score);
    path.still_falling = path.best == last && !flat;
    if (turned || (flat && point.df > 0.99 * static_cast<double>(problem.columns()))) break;
    if (path.still_falling && k + 1 == factors.size() && k + 1 < 2 * planned)
      factors.push_back(factor * factors[1] / factors[0]);
  }
  if (path.best < 0)
    throw ComputeError(
        "no penalty strength on the path has a defined score. Add a ridge term, or give 'factors'");
  return path;
}

}  // namespace ermine
