#include <fmt/format.h>

#include <ermine/base/parallel.hpp>
#include <ermine/solve/fit.hpp>
#include <ermine/solve/separation.hpp>

namespace ermine {

Vector RowsView::unit_weights() const {
  return weights.empty() ? Vector::Ones(x.rows()).eval() : as_vector(weights) / as_vector(weights).mean();
}

Model::Model(const RowsView& rows, std::shared_ptr<const Loss> loss, std::shared_ptr<const Penalty> penalty,
             ScalingOptions options)
    : scaling(rows.x, rows.unit_weights(), options, *penalty),
      problem{scaling.features(), as_vector(rows.y), rows.unit_weights(), std::move(loss), std::move(penalty)} {
}

Fit fit(const Problem& problem, double tolerance, Vector start) {
  constexpr int fewest_entries_for_threads = 40000;  // below this, threads are not worth waking
  const SerialScope small(problem.x().size() < fewest_entries_for_threads);
  Solution solution = solve(problem, std::move(start), tolerance);
  if (solution.outcome == Outcome::one_class) {
    throw ComputeError(
        "no finite estimate exists: the labels are all of one class (or all 0), so the intercept "
        "grows without bound. Add other rows, or set 'intercept: false'");
  }
  if (solution.outcome == Outcome::separable)
    throw NoFiniteEstimate(find_separation(problem, problem.x() * solution.w));
  auto [z, gradient] = loss_gradient(problem, solution.w);
  Fit result{std::move(solution.w), std::move(z)};
  result.objective = problem.objective(result.w, result.z);
  result.iterations = solution.iterations;
  result.unique = solution.outcome != Outcome::not_unique;
  const Yardstick yardstick(problem, best_constant(problem).value());
  result.optimality = yardstick.optimality(result.w, gradient);
  // In directions that do not change the predictions, only the penalty determines w. At the minimum the loss's
  // gradient balances the penalty's, so its size tells how strong the penalty is. If it is very weak, an
  // optimality within the tolerance can leave w far off. The fit is then repeated to a fraction of that size.
  constexpr double fraction_of_penalty = 1e-6;
  const double finer = fraction_of_penalty * yardstick.size(gradient);
  constexpr int worthwhile_gain = 10;  // a second fit must promise at least one more digit
  if (!ridge_strength(*problem.penalty) && worthwhile_gain * finer < std::min(tolerance, result.optimality) &&
      result.optimality <= tolerance) {
    Fit better = fit(problem, finer, std::move(result.w));
    better.iterations += result.iterations;
    return better;
  }
  // A wide problem is solved in rotated coordinates, whose rounding may lie above this floor.
  const bool at_own_floor = solution.outcome == Outcome::converged && result.optimality <= default_tolerance;
  // The floor is only an estimate of the rounding, so an error needs a wide margin.
  constexpr int floor_margin = 100;
  if (!at_own_floor &&
      !(result.optimality <= std::max(tolerance, floor_margin * yardstick.floor(result.w, result.z)))) {
    throw ComputeError(
        fmt::format("the fit did not converge: its optimality is {:.2g} after {} iterations. "
                    "Standardise the features, scale down huge labels, or strengthen the penalty",
                    result.optimality, result.iterations));
  }
  return result;
}

}  // namespace ermine
