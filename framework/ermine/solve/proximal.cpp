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
    for (Index passes = 8; solution_.iterations < most_passes;
         passes = std::min(2 * passes, static_cast<Index>(std::clamp(4 * cost, 500.0, 8000.0)))) {
      accelerate(std::min(passes, most_passes - solution_.iterations), aim);
      if (subgradient_.size() == 0) continue;  // every step so far was too long
      newton.start_at(solution_.w, subgradient_, step_);
      // Newton steps get as much time as the passes had, and more for as long as each gains a factor of 3.
      budget = std::min(budget, 0.0) + static_cast<double>(passes);
      cost = newton_cost(solution_.w);
      for (int count = 0;
           count < 100 && budget >= cost && solution_.iterations + cost < most_passes && !newton.reached(aim);
           ++count) {
        const double before = newton.optimality();
        const int systems = newton.advance();
        solution_.iterations += systems;
        if (!(newton.optimality() < before / 3) || systems * cost > static_cast<double>(passes))
          budget -= systems * cost;
      }
      if (newton.reached(aim)) {
        const double uncertainty = aim == 0 ? newton.polish() : 1e4 * newton.optimality();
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
    const double products =
        square(active) * (1 + 3 * active / n) / (12 * static_cast<double>(problem_.columns()));
    return products + std::min(active / 4, 200 * active / n) + 8;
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
      const Vector new_ahead = next + new_momentum / (new_momentum + 3) * (next - solution_.w);
      const Vector new_gradient = evaluate(new_ahead).gradient;
      const Vector change = new_gradient - gradient;
      // |change|^2 / (change.move) is at most the Lipschitz constant, and near it when that direction grows.
      const double rise = change.dot(new_ahead - ahead_);
      const bool resolved = change.norm() > 1e-13 * gradient.norm() && rise > 0;
      const double squared = change.dot(metric_.cwiseProduct(change));
      const bool overflowed = !std::isfinite(rise + squared);
      if (overflowed || (resolved && step_ * squared > 1.2 * rise &&
                         step_ * rise > 0.7 * (new_ahead - ahead_).cwiseAbs2().cwiseQuotient(metric_).sum())) {
        step_ = std::clamp(overflowed ? 0 : rise / squared, 0.03 * step_, 0.6 * step_);
        continue;
      }
      subgradient_ = (forward - next) / step_;
      step_ *= resolved ? 1.01 : 1;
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
