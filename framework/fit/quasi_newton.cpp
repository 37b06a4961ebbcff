#include <algorithm>

#include <ermine/fit/solve.hpp>
#include <ermine/numerics/secant_memory.hpp>

namespace ermine {

// With an l1 term, each step stays in one orthant, where the objective is smooth: coefficients that would
// change sign stop at zero, and those at zero move only if their gradient exceeds l1 (Andrew and Gao's OWL-QN).
Solution quasi_newton(const Problem& problem, const Yardstick& yardstick, Vector w, double aim,
                      Index most_passes, const std::function<void(Vector&)>& precondition) {
  const ElasticWeights weights = problem.penalty->elastic().value();
  const Vector strengths = problem.on_penalised(weights.l2);
  const Vector thresholds = problem.on_penalised(weights.l1);
  Solution solution{std::move(w)};
  const auto evaluate = [&](const Vector& point) {
    LossGradient at = loss_gradient(problem, point);
    at.gradient += strengths.cwiseProduct(point);
    ++solution.iterations;
    return at;
  };
  LossGradient here = evaluate(solution.w);
  double objective = problem.objective(solution.w, here.z);
  const double mean_curvature = std::max(1e-8, problem.curvatures(here.z).sum() / problem.weights.sum());
  const Vector inverse_diagonal =
      (mean_curvature * problem.features->rms().cwiseAbs2() + strengths).cwiseInverse();
  SecantMemory memory(weights.l1 > 0 ? 6 : 12);
  double scale = 1;

  while (true) {
    const Vector least = least_subgradient(solution.w, here.gradient, thresholds);
    const double size = yardstick.size(least);
    if (size <= aim || (size < 1e-10 && size <= yardstick.floor(solution.w, here.z))) {
      solution.outcome = Outcome::converged;
      solution.uncertainty = least.norm() / std::min(std::max(weights.l2, weights.l1 * 1e-3), mean_curvature);
      return solution;
    }
    const Vector orthant = orthant_of(solution.w, least, thresholds);
    const Vector metric = (orthant.array() != 0 || thresholds.array() == 0).select(inverse_diagonal, 0);
    Vector direction = memory.step(
        least, [&](Vector& v) { precondition ? precondition(v) : void(v = scale * metric.cwiseProduct(v)); });
    Vector step;
    LossGradient there;
    while (true) {
      if (solution.iterations >= most_passes) return solution;
      step = step_within(solution.w, direction, orthant, thresholds);
      const double slope_before = step.dot(least);
      if (slope_before >= 0) {  // cut down to the orthant, it no longer descends
        direction = -scale * metric.cwiseProduct(least);
        ++solution.iterations;
        continue;
      }
      there = evaluate(solution.w + step);
      const double slope_after = slope_before + step.dot(there.gradient - here.gradient);
      const double reached = problem.objective(solution.w + step, there.z);
      // Near the minimum, values differ by less than their rounding, but slopes still show an overshoot.
      if (slope_after < -0.9 * slope_before && reached <= objective + 1e-12 * std::abs(objective)) {
        objective = reached;
        break;
      }
      const double secant = slope_before / (slope_before - slope_after);
      direction *= std::isfinite(secant) ? std::clamp(secant, 0.05, 0.7) : 0.05;
    }
    Vector change = there.gradient - here.gradient;
    if (const double curvature = step.dot(change); curvature > 0)
      scale = curvature / change.dot(metric.cwiseProduct(change));
    solution.w += step;
    memory.remember(std::move(step), std::move(change));
    here = std::move(there);
  }
}

}  // namespace ermine
