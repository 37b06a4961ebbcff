#include <algorithm>

#include <ermine/base/progress.hpp>
#include <ermine/tune/strength_grid.hpp>
#include <ermine/tune/strength_scorer.hpp>
#include <ermine/tune/tune.hpp>

namespace ermine {
namespace {

/// The rules for ending the default path. Each trades time against the chance of missing a lower minimum at a
/// weaker penalty. A trend is believed only after this many further points.
constexpr int points_to_judge = 3;
/// A fit has used up its rows at this saturation, and its columns at this many degrees of freedom for each.
constexpr double interpolating_saturation = 0.85;
constexpr double most_columns_used = 0.95;
/// The score has clearly turned once it is this fraction above its least value.
constexpr double clear_rise = 0.03;
/// The score is flat if one step changes it by less than these fractions of its whole change and of its size.
constexpr double flat_against_path = 1e-4;
constexpr double flat_against_score = 1e-3;
/// With this many degrees of freedom for each column, the penalty no longer matters.
constexpr double all_columns_used = 0.99;

}  // namespace

TunePath tune(const Problem& problem, const Metric& metric, const TuneOptions& options) {
  // The work is n^2 d. Below this, threads are not worth waking.
  constexpr int least_work_for_threads = 100000;
  const SerialScope small(problem.rows() * problem.x().size() < least_work_for_threads);
  StrengthGrid grid =
      options.factors.empty() ? default_grid(problem, options.count) : StrengthGrid{options.factors};
  std::vector<double>& factors = grid.factors;
  // Constant labels leave nothing for a penalty to hold back, so every strength is as good as the given one.
  if (problem.intercept() && problem.y.minCoeff() == problem.y.maxCoeff()) factors = {1};
  std::sort(factors.begin(), factors.end(), std::greater());
  StrengthScorer scorer(problem, metric, options);
  TunePath path;
  path.exact = scorer.exact();
  path.by_groups = scorer.by_groups();
  Progress progress("tuning", std::ssize(factors));
  const std::size_t planned = factors.size();
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const double factor = factors[k];
    TunePath::Point point{factor, undefined, undefined, 0};
    try {
      point = scorer.at(factor);
      if (options.watch && std::isfinite(point.score)) options.watch(scorer.predictions());
    } catch (const ComputeError&) {
      if (path.best < 0) throw;
    }
    path.points.push_back(point);
    progress.advance(1);
    const Index last = std::ssize(path.points) - 1;
    if (std::isfinite(point.score) && (path.best < 0 || point.score < path.points[path.best].score)) {
      path.best = last;
      path.predictions = scorer.predictions();
      scorer.keep();
    }
    if (path.best < 0 || !options.factors.empty() || last < points_to_judge) continue;
    const double least = path.points[path.best].score;
    const double fall = path.points[last - 1].score - point.score;
    const bool used_up = !(point.saturation < interpolating_saturation &&
                           point.df < most_columns_used * static_cast<double>(problem.columns()));
    const bool turned = used_up && last >= std::max(path.best, grid.lead) + points_to_judge && !(fall > 0) &&
                        !scorer.is_cheap() && !(point.score < least + clear_rise * std::abs(least));
    const bool flat = std::abs(fall) <= flat_against_path * std::abs(path.points[0].score - point.score) &&
                      std::abs(fall) <= flat_against_score * std::abs(point.score);
    path.still_falling = path.best == last && !flat;
    if (turned || (flat && point.df > all_columns_used * static_cast<double>(problem.columns()))) break;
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
