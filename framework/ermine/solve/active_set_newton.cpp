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

/// The Newton direction on the free coefficients, less those entering ones that it would move the wrong way.
/// Where they outnumber what the rows determine, it is huge along the flat direction, which takes one of them
/// out.
Vector newton_direction(const Problem& problem, const Vector& w, const Vector& z, const Vector& least,
                        std::vector<Index> free) {
  const double total = problem.weights.sum();
  const Vector curvatures = problem.curvatures(z);
  Matrix hessian = weighted_gram(columns_of(problem.x(), free), curvatures / total);
  symmetrise(hessian);
  const double unit = std::max(curvatures.sum() / total, 1e-6);
  hessian.diagonal() += (problem.on_penalised(problem.penalty->elastic()->l2) +
                         1e-12 * unit * problem.features->rms().cwiseAbs2())(free);
  Vector direction = Vector::Zero(w.size());
  while (!free.empty()) {
    std::optional<Factor> factor = Factor::of_matrix(hessian);
    for (double damping = 1e-10; !factor && damping < 1; damping *= 100) {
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
  Index most_entering = 8;
  for (int steps_at_floor = 0; solution.iterations < 1000 + 30 * std::min(problem.rows(), problem.columns());
       ++solution.iterations) {
    check_interrupt();
    const auto [z, of_loss] = loss_gradient(problem, solution.w);
    const Vector least =
        least_subgradient(solution.w, of_loss + strengths.cwiseProduct(solution.w), thresholds);
    const bool at_floor = yardstick.size(least) <= yardstick.floor(solution.w, z);
    if (at_floor && ++steps_at_floor == 2) {
      solution.outcome = Outcome::converged;
      break;
    }
    const Vector orthant = orthant_of(solution.w, least, thresholds);
    const Vector direction =
        newton_direction(problem, solution.w, z, least,
                         free_coefficients(problem, solution.w, least, at_floor ? 0 : most_entering));
    solution.uncertainty = direction.norm();
    double longest = 1e12;
    Index blocking = -1;
    for (Index j = 0; j < problem.penalised(); ++j) {
      if (solution.w[j] * direction[j] >= 0 || -solution.w[j] / direction[j] >= longest) continue;
      longest = -solution.w[j] / direction[j];
      blocking = j;
    }
    const Line line{problem, z, problem.x() * direction,
                    (strengths.cwiseProduct(solution.w) + thresholds.cwiseProduct(orthant)).dot(direction),
                    strengths.cwiseProduct(direction).dot(direction)};
    if (at_floor && solution.uncertainty > 1e-7 * solution.w.norm())
      continue;  // rounding along a flat direction
    const double length = line.best_length(longest);
    Vector next = solution.w + length * direction;
    const bool blocked = length == longest && blocking >= 0;
    if (blocked) {
      next[blocking] = 0;
      // Longer steps, cut down to the orthant, can take many coefficients out at once.
      double best = problem.objective(next, z + length * line.dz);
      for (double longer = 1; longer > std::max(length, 0.01); longer /= 4) {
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
