#include <algorithm>

#include <ermine/base/progress.hpp>
#include <ermine/fit/local_model.hpp>
#include <ermine/fit/prox_jacobian.hpp>
#include <ermine/loo/ridge_spectrum.hpp>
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

/// Scores one strength after another, each fit starting from the last.
class Scorer {
 public:
  Scorer(const Problem& problem, const Metric& metric, const TuneOptions& options)
      : whole_(problem),
        spectrum_(RidgeSpectrum::of(problem)),
        narrow_(!spectrum_ && ridge_strength(*problem.penalty) && problem.features->wide()),
        problem_(narrow_ ? problem.narrowed() : problem),
        metric_(metric),
        criterion_(options.criterion),
        // A row that is alone in its class has no prediction at any strength, so no score counts it.
        weights_(problem.without(sole_supports(problem)).weights) {
    const auto n = static_cast<double>(problem.rows());
    const bool small =
        problem.penalty->elastic() && n * n * (30 + static_cast<double>(problem.columns())) <= 3e8;
    exact_ = criterion_ == TuneCriterion::loo && options.exact.value_or(small || spectrum_);
  }

  [[nodiscard]] bool exact() const { return exact_; }
  /// Keeps the latest point for `kept_w`.
  void keep() { kept_ = latest_; }

  [[nodiscard]] Vector kept_w() const {
    if (narrow_) return whole_.features->narrow().expand(kept_.w.transpose()).transpose();
    if (kept_.z.size() == 0) return kept_.w;
    // At the minimum, lambda w is minus the loss's gradient.
    Vector w = problem_.x().transpose() * problem_.slopes(kept_.z) / (-kept_.lambda * problem_.weights.sum());
    if (problem_.intercept()) w[problem_.penalised()] += (kept_.z - problem_.x() * w).mean();
    return w;
  }

  TunePath::Point at(double factor) {
    Problem scaled = problem_;
    scaled.penalty = problem_.penalty->scaled(factor);
    TunePath::Point point{factor, undefined, undefined, whole_.penalised()};
    const double lambda = ridge_strength(*scaled.penalty).value_or(0);
    if (spectrum_ && spectrum_->resolves(lambda)) {
      const RidgeSpectrum::Smoothed whole = spectrum_->at(lambda);
      score_linearised(whole.z, whole.reach, point);
      latest_ = {{}, whole.z, lambda};
      if (!exact_) return point;
      // Under the deletions' own penalty, that of n - 1 rows, one step is exact.
      const RidgeSpectrum::Smoothed less =
          spectrum_->at(lambda * (1 - 1 / static_cast<double>(problem_.rows())));
      point.score = mean_error(one_step_predictions(less.z, less.reach));
      return point;
    }
    Fit fitted = fit(scaled, default_tolerance, latest_.w);
    if (!narrow_) point.active = (fitted.w.head(problem_.penalised()).array() != 0).count();
    if (exact_) {
      score_exactly(scaled, fitted, point);
    } else if (const std::optional<LocalModel> local = LocalModel::active(scaled, fitted.w, fitted.z)) {
      score_linearised(fitted.z, local->reach, point);
    }
    latest_ = {std::move(fitted.w)};
    return point;
  }

 private:
  [[nodiscard]] double mean_error(const Vector& predictions) const {
    Vector errors(predictions.size());
    metric_.error(*problem_.loss, in(predictions), in(problem_.y), out(errors));
    errors = predictions.array().isFinite().select(errors, undefined);
    return (weights_.array() > 0).select(weights_.cwiseProduct(errors), 0).sum() / weights_.sum();
  }

  [[nodiscard]] Vector one_step_predictions(const Vector& z, const Vector& reach) const {
    return z.array() +
           problem_.slopes(z).array() * reach.array() / (1 - problem_.curvatures(z).array() * reach.array());
  }

  void score_linearised(const Vector& z, const Vector& reach, TunePath::Point& point) const {
    const Vector curvatures = problem_.curvatures(z);
    point.df = curvatures.dot(reach);
    if (criterion_ == TuneCriterion::loo) {
      point.score = mean_error(one_step_predictions(z, reach));
      return;
    }
    const double trace = (curvatures.array() * (1 - curvatures.array() * reach.array())).sum();
    const Vector errors = risk_residuals(problem_.y - z, -problem_.slopes(z), point.df, trace);
    point.score = criterion_ == TuneCriterion::risk ? errors.cwiseAbs().mean() : errors.cwiseAbs2().mean();
  }

  void score_exactly(const Problem& scaled, Fit& fitted, TunePath::Point& point) const {
    Vector predictions = Vector::Constant(scaled.rows(), undefined);
    const DeletionSink predict = [&](const DeletionBlock& block) {
      for (Index k = 0; const Index i : block.rows)
        predictions[i] = fitted.z[i] + scaled.x().row(i).dot(block.changes.row(k++));
    };
    point.df = leave_one_out(scaled, fitted, LooMethod::exact, predict).leverage.sum();
    point.score = mean_error(predictions);
  }

  /// A fit, or the predictions from which one follows.
  struct Solved {
    Vector w;
    Vector z;
    double lambda = 0;
  };

  const Problem& whole_;
  std::optional<RidgeSpectrum> spectrum_;
  bool narrow_;
  Problem problem_;  ///< narrowed, where that pays
  const Metric& metric_;
  TuneCriterion criterion_;
  Vector weights_;
  bool exact_;
  Solved latest_;
  Solved kept_;
};

}  // namespace

TunePath tune(const Problem& problem, const Metric& metric, const TuneOptions& options) {
  const SerialScope small(problem.rows() * problem.x().size() < 100000);
  std::vector<double> factors =
      options.factors.empty() ? default_factors(problem, options.count) : options.factors;
  std::sort(factors.begin(), factors.end(), std::greater());
  Scorer scorer(problem, metric, options);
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
  path.w = scorer.kept_w();
  return path;
}

}  // namespace ermine
