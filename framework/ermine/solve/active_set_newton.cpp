#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/solve/line_search.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

/// The coefficients that are not zero, then up to `most_entering` of those that most want to leave zero.
std::vector<Index> free_coefficients(const Problem& problem, const Vector& w, const Vector& least,
                                     Index most_entering) {
  std::vector<Index> free;
  Vector urgency = Vector::Constant(w.size(), undefined);
  for (Index j = 0; j < w.size(); ++j) {
    if (w[j] != 0 || j >= problem.penalised()) {
      free.push_back(j);
    } else if (least[j] != 0) {
      urgency[j] = -std::abs(least[j]) / problem.features->rms()[j];
    }
  }
  const std::vector<Index> entering = ascending_order(in(urgency));
  free.insert(free.end(), entering.begin(), entering.begin() + std::min(most_entering, std::ssize(entering)));
  return free;
}

/// The Newton direction on the free coefficients. One that is about to leave zero, but that the direction would
/// move uphill, is held at zero, and the direction is computed again. If there are more free coefficients than
/// the rows determine, the Hessian is all but singular. The direction is then very long where the loss is flat,
/// so the line search follows it until a coefficient reaches zero and drops out.
Vector newton_direction(const Problem& problem, const Vector& w, const Vector& z, const Vector& least,
                        std::vector<Index> free) {
  const double total = problem.weights.sum();
  const Vector curvatures = problem.curvatures(z);
  Matrix hessian = weighted_gram(columns_of(problem.x(), free), curvatures / total);
  symmetrise(hessian);
  constexpr double least_mean_curvature = 1e-6;  // keeps the ridge below positive where no row has curvature
  const double unit = std::max(curvatures.sum() / total, least_mean_curvature);
  // Relative to the diagonal; lets a singular Hessian be factorised.
  constexpr double ridge_against_rounding = 1e-12;
  hessian.diagonal() += (problem.on_penalised(problem.penalty->elastic()->l2) +
                         ridge_against_rounding * unit * problem.features->rms().cwiseAbs2())(free);
  Vector direction = Vector::Zero(w.size());
  while (!free.empty()) {
    std::optional<Factor> factor = Factor::of_matrix(hessian);
    // If the factorisation still fails, the diagonal is raised by a growing fraction of itself. The fraction
    // starts small, as damping bends the direction, and grows fast, as each try costs a factorisation.
    constexpr double first_damping = 1e-10;
    constexpr int damping_growth = 100;
    for (double damping = first_damping; !factor && damping < 1; damping *= damping_growth) {
      hessian.diagonal() *= 1 + damping;
      factor = Factor::of_matrix(hessian);
    }
    if (!factor) return -least;
    const Vector step = factor->solve(-least(free));
    std::vector<Index> places;
    std::vector<Index> kept;
    for (Index k = 0; k < step.size(); ++k) {
      const Index j = free[k];
      if (j < problem.penalised() && w[j] == 0 && step[k] * least[j] >= 0) continue;
      places.push_back(k);
      kept.push_back(j);
    }
    if (kept.size() == free.size()) {
      direction(free) = step;
      break;
    }
    hessian = hessian(places, places).eval();
    free = kept;
  }
  return direction;
}

}  // namespace

Solution active_set_newton(const Problem& problem, const Yardstick& yardstick, Vector w) {
  const ElasticWeights weights = problem.penalty->elastic().value();
  const Vector strengths = problem.on_penalised(weights.l2);
  const Vector thresholds = problem.on_penalised(weights.l1);
  Solution solution{std::move(w)};
  // Few coefficients may leave zero at first. The number doubles after each step that no zero blocks, and
  // halves after each that one does.
  constexpr int first_entering = 8;
  Index most_entering = first_entering;
  // The limit only ends a solve that has stalled. A step may change the active set by just one coefficient, and
  // the set holds up to min(n, d).
  constexpr int spare_steps = 1000;
  constexpr int steps_per_coefficient = 30;
  const Index most_steps = spare_steps + steps_per_coefficient * std::min(problem.rows(), problem.columns());
  for (int steps_at_floor = 0; solution.iterations < most_steps; ++solution.iterations) {
    check_interrupt();
    const auto [z, of_loss] = loss_gradient(problem, solution.w);
    const Vector least =
        least_subgradient(solution.w, of_loss + strengths.cwiseProduct(solution.w), thresholds);
    const bool at_floor = yardstick.size(least) <= yardstick.floor(solution.w, z);
    // Stop on the second visit to the rounding floor, so that one Newton step has refined w in between.
    if (at_floor && ++steps_at_floor == 2) {
      solution.outcome = Outcome::converged;
      break;
    }
    const Vector orthant = orthant_of(solution.w, least, thresholds);
    const Vector direction =
        newton_direction(problem, solution.w, z, least,
                         free_coefficients(problem, solution.w, least, at_floor ? 0 : most_entering));
    solution.uncertainty = direction.norm();
    // A finite limit for the search, where no coefficient reaches zero.
    constexpr double unblocked_length = 1e12;
    double longest = unblocked_length;
    Index blocking = -1;
    for (Index j = 0; j < problem.penalised(); ++j) {
      if (solution.w[j] * direction[j] >= 0 || -solution.w[j] / direction[j] >= longest) continue;
      longest = -solution.w[j] / direction[j];
      blocking = j;
    }
    const Line line{problem, z, problem.x() * direction,
                    (strengths.cwiseProduct(solution.w) + thresholds.cwiseProduct(orthant)).dot(direction),
                    strengths.cwiseProduct(direction).dot(direction)};
    // At the floor the gradient is only rounding. A step longer than this fraction of |w| is that rounding
    // magnified along a flat direction, and is not taken.
    constexpr double longest_refinement = 1e-7;
    if (at_floor && solution.uncertainty > longest_refinement * solution.w.norm()) continue;
    const double length = line.best_length(longest);
    Vector next = solution.w + length * direction;
    const bool blocked = length == longest && blocking >= 0;
    if (blocked) {
      next[blocking] = 0;
      // Longer steps, cut down to the orthant, can take many coefficients out at once.
      double best = problem.objective(next, z + length * line.dz);
      constexpr double shortest_trial = 0.01;  // each trial costs a pass, so there are at most four
      constexpr int trial_ratio = 4;
      for (double longer = 1; longer > std::max(length, shortest_trial); longer /= trial_ratio) {
        const Vector other = solution.w + step_within(solution.w, longer * direction, orthant, thresholds);
        if (const double reached = problem.objective(other, problem.x() * other); reached < best) {
          best = reached;
          next = other;
        }
      }
    }
    most_entering = blocked ? most_entering / 2 : 2 * most_entering + 1;
    most_entering = std::min(most_entering, problem.rows());
    solution.w = std::move(next);
  }
  return solution;
}

}  // namespace ermine
