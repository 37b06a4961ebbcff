#include <algorithm>

#include <ermine/fit/solve.hpp>
#include <ermine/numerics/secant_memory.hpp>

namespace ermine {

Solution quasi_newton(const Problem& problem, const Yardstick& yardstick, Vector w, double aim,
                      Index most_passes) {
  const double ridge = ridge_strength(*problem.penalty).value();
  const Vector strengths = problem.on_penalised(ridge);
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
  SecantMemory memory(12);
  double scale = 1;

  for (double size = 0; (size = yardstick.size(here.gradient)) > aim;) {
    if (size < 1e-10 && size <= yardstick.floor(solution.w, here.z)) break;
    Vector step = memory.step(here.gradient, [&](Vector& v) { v = scale * inverse_diagonal.cwiseProduct(v); });
    LossGradient there;
    while (true) {
      if (solution.iterations >= most_passes) return solution;
      there = evaluate(solution.w + step);
      const double slope_before = step.dot(here.gradient);
      const double slope_after = step.dot(there.gradient);
      const double reached = problem.objective(solution.w + step, there.z);
      // Near the minimum, values differ by less than their rounding, but slopes still show an overshoot.
      if (slope_after < -0.9 * slope_before && reached <= objective + 1e-12 * std::abs(objective)) {
        objective = reached;
        break;
      }
      const double secant = slope_before / (slope_before - slope_after);
      step *= std::isfinite(secant) ? std::clamp(secant, 0.05, 0.7) : 0.05;
    }
    Vector change = there.gradient - here.gradient;
    if (const double curvature = step.dot(change); curvature > 0) {
      scale = curvature / change.dot(inverse_diagonal.cwiseProduct(change));
    }
    solution.w += step;
    memory.remember(std::move(step), std::move(change));
    here = std::move(there);
  }
  solution.outcome = Outcome::converged;
  solution.uncertainty = here.gradient.norm() / std::min(ridge, mean_curvature);
  return solution;
}

}  // namespace ermine
