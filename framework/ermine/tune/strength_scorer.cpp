#include <ermine/deletion/group_deletions.hpp>
#include <ermine/problem/local_model.hpp>
#include <ermine/solve/separation.hpp>
#include <ermine/tune/strength_scorer.hpp>

namespace ermine {
namespace {

/// Groups are left out exactly if they are so few that one step would be far off, or if their number times the
/// work of a pass, n (d + 30), is at most this.
constexpr Index few_groups = 10;
constexpr double cheap_group_work = 3e7;
/// The same limit for single rows. It is higher because their deletions share one factorisation.
constexpr double cheap_row_work = 3e8;
/// Evaluating a row's loss costs about as much as this many columns of a product.
constexpr int loss_cost_in_columns = 30;

/// The groups to score by: all but one that holds a whole class, which has no prediction at any strength.
Groups scored_groups(const Problem& problem, const TuneOptions& options) {
  const Index count = std::ssize(options.groups);
  if (options.criterion != TuneCriterion::loo || count < 2 || count == problem.rows()) return {};
  const Vector sides = free_sides(problem);
  Groups groups = options.groups;
  for (const double side : {-1.0, 1.0}) {
    const Index holding = (sides.array() != side).count();  // rows that keep the intercept from going there
    std::erase_if(groups, [&](const std::vector<Index>& rows) {
      return problem.intercept() && (sides(rows).array() != side).count() == holding;
    });
  }
  return groups;
}

}  // namespace

StrengthScorer::StrengthScorer(const Problem& problem, const Metric& metric, const TuneOptions& options)
    : whole_(problem),
      groups_(scored_groups(problem, options)),
      ridge_path_(groups_.empty() ? RidgePath::of(problem) : std::nullopt),
      narrow_(!ridge_path_ && ridge_strength(*problem.penalty) && problem.features->wide()),
      problem_(narrow_ ? problem.narrowed() : problem),
      metric_(metric),
      criterion_(options.criterion),
      // A row that is alone in its class has no prediction at any strength, so no score counts it.
      weights_(problem.without(sole_supports(problem)).weights) {
  const auto n = static_cast<double>(problem.rows());
  if (by_groups()) {
    weights_.setZero();
    for (const std::vector<Index>& rows : groups_) weights_(rows) = problem.weights(rows);
    const double work = static_cast<double>(groups_.size()) * n *
                        (loss_cost_in_columns + static_cast<double>(problem_.columns()));
    exact_ = options.exact.value_or(std::ssize(groups_) <= few_groups || work <= cheap_group_work);
    return;
  }
  const bool small = problem.penalty->elastic() &&
                     n * n * (loss_cost_in_columns + static_cast<double>(problem.columns())) <= cheap_row_work;
  exact_ = criterion_ == TuneCriterion::loo && options.exact.value_or(small || ridge_path_);
  if (exact_ || ridge_path_) return;
  kernel_ = RowKernel::of(problem_);
  if (!kernel_) single_ = SingleReach::of(problem_);
}

Vector StrengthScorer::kept_w() const {
  if (narrow_) return whole_.features->narrow().expand(kept_.w.transpose()).transpose();
  if (kept_.z.size() == 0) return kept_.w;
  // At the minimum, lambda w is minus the loss's gradient.
  Vector w = problem_.x().transpose() * problem_.slopes(kept_.z) / (-kept_.lambda * problem_.weights.sum());
  if (problem_.intercept()) w[problem_.penalised()] += (kept_.z - problem_.x() * w).mean();
  return w;
}

TunePath::Point StrengthScorer::at(double factor) {
  Problem scaled = problem_;
  scaled.penalty = problem_.penalty->scaled(factor);
  TunePath::Point point{factor, undefined, undefined, whole_.penalised()};
  const double lambda = ridge_strength(*scaled.penalty).value_or(0);
  if (ridge_path_ && ridge_path_->resolves(lambda)) {
    const RidgePath::Smoothed whole = ridge_path_->at(lambda);
    score_linearised(whole.z, whole.reach, point);
    latest_ = {{}, whole.z, lambda};
    if (!exact_) return point;
    // Under the deletions' own penalty, that of n - 1 rows, one step is exact.
    const RidgePath::Smoothed less = ridge_path_->at(lambda * (1 - 1 / static_cast<double>(problem_.rows())));
    predictions_ = one_step_predictions(less.z, less.reach);
    point.score = mean_error();
    return point;
  }
  Fit fitted = fit(scaled, default_tolerance, latest_.w);
  if (!narrow_) point.active = (fitted.w.head(problem_.penalised()).array() != 0).count();
  if (by_groups()) {
    score_by_groups(scaled, fitted, point);
  } else if (exact_) {
    score_exactly(scaled, fitted, point);
  } else if (const std::optional<Vector> reach = reach_at(scaled, fitted)) {
    score_linearised(fitted.z, *reach, point);
  }
  latest_ = {std::move(fitted.w)};
  return point;
}

std::optional<Vector> StrengthScorer::reach_at(const Problem& scaled, const Fit& fitted) {
  const Vector curvatures = scaled.curvatures(fitted.z);
  const double lambda = ridge_strength(*scaled.penalty).value_or(0);
  std::optional<Vector> reach;
  if (kernel_) reach = kernel_->reach(curvatures, lambda);
  if (single_) reach = single_->reach(curvatures, lambda);
  if (reach) return reach;
  // Weaker penalties follow, which would suit a shortcut still less.
  kernel_.reset();
  single_.reset();
  std::optional<LocalModel> local = LocalModel::active(scaled, fitted.w, fitted.z);
  return local ? std::optional(std::move(local->reach)) : std::nullopt;
}

double StrengthScorer::mean_error() const {
  Vector errors(predictions_.size());
  metric_.error(*problem_.loss, in(predictions_), in(problem_.y), out(errors));
  errors = predictions_.array().isFinite().select(errors, undefined);
  return (weights_.array() > 0).select(weights_.cwiseProduct(errors), 0).sum() / weights_.sum();
}

Vector StrengthScorer::one_step_predictions(const Vector& z, const Vector& reach) const {
  return z.array() +
         problem_.slopes(z).array() * reach.array() / (1 - problem_.curvatures(z).array() * reach.array());
}

void StrengthScorer::set_freedom(const Vector& z, const Vector& leverage, TunePath::Point& point) const {
  const Vector squares = problem_.slopes(z).cwiseAbs2();
  point.df = leverage.sum();
  point.saturation = squares.dot(leverage) / squares.sum();
}

void StrengthScorer::score_linearised(const Vector& z, const Vector& reach, TunePath::Point& point) {
  const Vector curvatures = problem_.curvatures(z);
  set_freedom(z, curvatures.cwiseProduct(reach), point);
  predictions_ = one_step_predictions(z, reach);
  if (criterion_ == TuneCriterion::loo) {
    point.score = mean_error();
    return;
  }
  const double trace = (curvatures.array() * (1 - curvatures.array() * reach.array())).sum();
  const Vector errors = risk_residuals(problem_.y - z, -problem_.slopes(z), point.df, trace);
  point.score = criterion_ == TuneCriterion::risk ? errors.cwiseAbs().mean() : errors.cwiseAbs2().mean();
}

void StrengthScorer::score_exactly(const Problem& scaled, Fit& fitted, TunePath::Point& point) {
  predictions_ = Vector::Constant(scaled.rows(), undefined);
  const DeletionSink predict = [&](const DeletionBlock& block) {
    for (Index k = 0; const Index i : block.rows)
      predictions_[i] = fitted.z[i] + scaled.x().row(i).dot(block.changes.row(k++));
  };
  const Vector leverage = leave_one_out(scaled, fitted, LooMethod::exact, predict).leverage;
  set_freedom(fitted.z, leverage, point);
  point.score = mean_error();
}

void StrengthScorer::score_by_groups(const Problem& scaled, const Fit& fitted, TunePath::Point& point) {
  const std::optional<LocalModel> local = LocalModel::active(scaled, fitted.w, fitted.z);
  if (!local) return;
  set_freedom(fitted.z, local->leverage(), point);
  predictions_ = exact_ ? delete_groups(scaled, fitted, groups_).predictions(scaled, fitted.z, groups_)
                        : one_step_without_groups(*local, groups_);
  point.score = mean_error();
}

}  // namespace ermine
