#include <algorithm>

#include <ermine/base/progress.hpp>
#include <ermine/tune/strength_grid.hpp>
#include <ermine/tune/strength_scorer.hpp>
#include <ermine/tune/tune.hpp>

namespace ermine {

TunePath tune(const Problem& problem, const Metric& metric, const TuneOptions& options) {
  const SerialScope small(problem.rows() * problem.x().size() < 100000);
  StrengthGrid grid =
      options.factors.empty() ? default_grid(problem, options.count) : StrengthGrid{options.factors};
  std::vector<double>& factors = grid.factors;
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
