#include <ermine/base/parallel.hpp>
#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/solve/prox_newton.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

/// Accelerated proximal gradient steps find which coefficients are active, and Newton steps finish.
class ProximalSolver {
 public:
  ProximalSolver(const Problem& problem, const Yardstick& yardstick, Vector w)
      : problem_(problem),
        yardstick_(yardstick),
        metric_(Vector::Ones(problem.columns())),
        solution_{std::move(w)} {
    // The prox takes one step for all penalised coefficients; the intercept's is in proportion.
    const double largest = square(problem.features->rms().head(problem.penalised()).maxCoeff());
    metric_.tail(problem.columns() - problem.penalised()).setConstant(largest);
    step_ = 1 / largest;
  }

  Solution run(double aim, Index most_passes) {
    ProxNewton newton(problem_, yardstick_);
    double budget = 0;
    double cost = 0;
    // Rounds of gradient steps double in length, until one pays for a few Newton steps. Short rounds try Newton
    // too often before the active set is found, and long ones delay the finish.
    constexpr int newton_steps_per_round = 4;
    constexpr double lowest_cap = 500.0;
    constexpr double highest_cap = 8000.0;
    const auto longest_round = [&] {
      return static_cast<Index>(std::clamp(newton_steps_per_round * cost, lowest_cap, highest_cap));
    };
    constexpr int first_round = 8;  // short, as a warm start may need no more
    for (Index passes = first_round; solution_.iterations < most_passes;
         passes = std::min(2 * passes, longest_round())) {
      accelerate(std::min(passes, most_passes - solution_.iterations), aim);
      if (subgradient_.size() == 0) continue;  // every step so far was too long
      newton.start_at(solution_.w, subgradient_, step_);
      // Newton steps get as much time as the gradient steps had. One that gains well, and costs no more than
      // the round did, is not charged.
      budget = std::min(budget, 0.0) + static_cast<double>(passes);
      cost = newton_cost(solution_.w);
      constexpr int most_newton_steps = 100;  // in one round, even if none is charged
      for (int count = 0; count < most_newton_steps && budget >= cost &&
                          solution_.iterations + cost < most_passes && !newton.reached(aim);
           ++count) {
        const double before = newton.optimality();
        const int systems = newton.advance();
        solution_.iterations += systems;
        constexpr int good_gain = 3;  // the factor by which the optimality falls
        if (!(newton.optimality() < before / good_gain) || systems * cost > static_cast<double>(passes))
          budget -= systems * cost;
      }
      if (newton.reached(aim)) {
        // Without polishing, the error in w is only guessed: the optimality times an assumed condition number.
        constexpr double assumed_condition = 1e4;
        const double uncertainty = aim == 0 ? newton.polish() : assumed_condition * newton.optimality();
        return {newton.w(), Outcome::converged, solution_.iterations, uncertainty};
      }
      if (newton.w() != solution_.w) momentum_ = 0;
      solution_.w = newton.w();
    }
    return solution_;
  }

 private:
  /// In passes over the matrix: the products, a derivative of the prox for each coefficient, and the search.
  [[nodiscard]] double newton_cost(const Vector& w) const {
    const auto active = static_cast<double>((w.array() != 0).count());
    const auto n = static_cast<double>(problem_.rows());
    // A rough model, which only divides the time between the two kinds of step. With a active coefficients, the
    // Gram matrix takes n a^2 operations and the system a multiple of a^3, against n d for a pass.
    constexpr int system_weight = 3;
    constexpr int product_speedup = 12;  // matrix products do more operations a second than a pass
    const double products = square(active) * (1 + system_weight * active / n) /
                            (product_speedup * static_cast<double>(problem_.columns()));
    // This many derivatives of the prox count as one pass, unless the rows are many.
    constexpr int derivatives_per_pass = 4;
    constexpr int rows_per_derivative = 200;  // on many rows, one costs as much as this many rows of a pass
    constexpr int search_passes = 8;
    return products + std::min(active / derivatives_per_pass, rows_per_derivative * active / n) + search_passes;
  }
  LossGradient evaluate(const Vector& w) {
    check_interrupt();
    ++solution_.iterations;
    return loss_gradient(problem_, w);
  }

  /// FISTA, with its momentum dropped whenever that points uphill. Its step follows the curvature that it
  /// meets.
  void accelerate(Index passes, double aim) {
    if (momentum_ == 0) ahead_ = solution_.w;
    Vector gradient = evaluate(ahead_).gradient;
    for (Index pass = 0; pass < passes; ++pass) {
      const Vector forward = ahead_ - step_ * metric_.cwiseProduct(gradient);
      const Vector next = apply_prox(problem_, forward, step_);
      if (pass > 0 && yardstick_.size((ahead_ - next).cwiseQuotient(step_ * metric_)) < aim / 2) {
        solution_.w = next;
        subgradient_ = (forward - next) / step_;
        momentum_ = 0;
        return;
      }
      const double new_momentum =
          (ahead_ - next).cwiseQuotient(metric_).dot(next - solution_.w) > 0 ? 0 : momentum_ + 1;
      // Nesterov's weight for step k is k / (k + 3).
      constexpr int momentum_delay = 3;
      const Vector new_ahead = next + new_momentum / (new_momentum + momentum_delay) * (next - solution_.w);
      const Vector new_gradient = evaluate(new_ahead).gradient;
      const Vector change = new_gradient - gradient;
      // |change|^2 / (change.move) is at most the Lipschitz constant, and near it when that direction grows.
      const double rise = change.dot(new_ahead - ahead_);
      // A smaller relative change tells nothing about the curvature.
      constexpr double gradient_rounding = 1e-13;
      const bool resolved = change.norm() > gradient_rounding * gradient.norm() && rise > 0;
      const double squared = change.dot(metric_.cwiseProduct(change));
      const bool overflowed = !std::isfinite(rise + squared);
      // With full momentum, steps diverge once the step size times the curvature passes 4/3. The step is cut
      // when the estimate above nears that, and the curvature along the move itself confirms it.
      constexpr double most_step_times_lipschitz = 1.2;
      constexpr double most_step_times_curvature = 0.7;
      const bool too_long = resolved && step_ * squared > most_step_times_lipschitz * rise &&
                            step_ * rise > most_step_times_curvature *
                                               (new_ahead - ahead_).cwiseAbs2().cwiseQuotient(metric_).sum();
      if (overflowed || too_long) {
        constexpr double hardest_cut = 0.03;  // the estimate may be wild, so one cut is limited
        constexpr double mildest_cut = 0.6;   // but large enough that few passes are lost to repeated cuts
        step_ = std::clamp(overflowed ? 0 : rise / squared, hardest_cut * step_, mildest_cut * step_);
        continue;
      }
      subgradient_ = (forward - next) / step_;
      constexpr double step_growth = 1.01;  // slow, as each overshoot wastes a pass
      step_ *= resolved ? step_growth : 1;
      solution_.w = next;
      ahead_ = new_ahead;
      gradient = new_gradient;
      momentum_ = new_momentum;
    }
  }

  const Problem& problem_;
  const Yardstick& yardstick_;
  Vector metric_;
  Solution solution_;
  Vector subgradient_;  ///< of the penalty, at w
  double step_;
  Vector ahead_;  ///< where the momentum puts the next gradient
  double momentum_ = 0;
};

}  // namespace

Solution proximal(const Problem& problem, const Yardstick& yardstick, Vector w, double aim, Index most_passes) {
  return ProximalSolver(problem, yardstick, std::move(w)).run(aim, most_passes);
}

}  // namespace ermine
