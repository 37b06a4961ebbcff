#include <ermine/base/parallel.hpp>
#include <ermine/fit/prox_jacobian.hpp>
#include <ermine/fit/solve.hpp>
#include <ermine/numerics/linear_system.hpp>

namespace ermine {
namespace {

/// Accelerated proximal gradient steps find which coefficients are active, and semismooth Newton steps finish.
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

  Solution run(double aim) {
    double cost = 0;
    for (Index passes = 8; solution_.iterations < 200000;
         passes = std::min(2 * passes, static_cast<Index>(std::clamp(4 * cost, 500.0, 8000.0)))) {
      accelerate(passes, aim);
      // Newton steps get as much time as the passes had, and more for as long as each gains a factor of 3.
      auto budget = static_cast<double>(passes);
      for (double last_size = 0, count = 0; count < 50; ++count) {
        const LossGradient here = evaluate(solution_.w);
        const double size = yardstick_.optimality(solution_.w, here.gradient);
        if (size <= std::max(aim, yardstick_.floor(solution_.w, here.z))) {
          solution_.outcome = Outcome::converged;
          const std::optional<Vector> left = aim == 0 ? newton_direction(here) : std::nullopt;
          solution_.uncertainty = left ? left->norm() : 1e4 * size;
          return solution_;
        }
        const Vector plain = apply_prox(problem_, forward(solution_.w, here.gradient), step_);
        cost = newton_cost(plain);
        if (size > std::exchange(last_size, size) / 3 || cost > static_cast<double>(passes)) budget -= cost;
        if (budget < 0 || !newton_step(here, plain, size)) break;
      }
    }
    return solution_;
  }

 private:
  /// In passes over the matrix: the products, a derivative of the prox for each coefficient, and the search.
  [[nodiscard]] double newton_cost(const Vector& plain) const {
    const auto active = static_cast<double>((plain.array() != 0).count());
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

  [[nodiscard]] Vector forward(const Vector& w, const Vector& gradient) const {
    return w - step_ * metric_.cwiseProduct(gradient);
  }

  /// FISTA, with its momentum dropped whenever that points uphill. Its step follows the curvature that it
  /// meets.
  void accelerate(Index passes, double aim) {
    if (momentum_ == 0) ahead_ = solution_.w;
    Vector gradient = evaluate(ahead_).gradient;
    for (Index pass = 0; pass < passes; ++pass) {
      const Vector next = apply_prox(problem_, forward(ahead_, gradient), step_);
      if (pass > 0 && yardstick_.size((ahead_ - next).cwiseQuotient(step_ * metric_)) < aim / 2) {
        solution_.w = next;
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
      if (!change.allFinite() ||
          (resolved && step_ * change.dot(metric_.cwiseProduct(change)) > 1.2 * rise &&
           step_ * rise > 0.7 * (new_ahead - ahead_).cwiseAbs2().cwiseQuotient(metric_).sum())) {
        step_ *= 0.6;
        continue;
      }
      step_ *= resolved ? 1.01 : 1;
      solution_.w = next;
      ahead_ = new_ahead;
      gradient = new_gradient;
      momentum_ = new_momentum;
    }
  }

  /// Newton's method on w = prox(w - t gradient): (I - J + t J H) direction = prox(...) - w.
  [[nodiscard]] std::optional<Vector> newton_direction(const LossGradient& here) const {
    const Vector point = forward(solution_.w, here.gradient);
    const ProxJacobian jacobian(problem_, point, step_);
    const std::vector<Index>& active = jacobian.active;
    Vector direction = apply_prox(problem_, point, step_) - solution_.w;
    if (active.empty()) return direction;
    const Vector residual = direction(active);
    direction(active).setZero();
    const Matrix columns = columns_of(problem_.x(), active);
    const Vector curvatures = problem_.curvatures(here.z) / problem_.weights.sum();
    Matrix hessian = weighted_gram(columns, curvatures);
    symmetrise(hessian);
    const Matrix stepped = jacobian.matrix * (step_ * metric_(active)).asDiagonal();
    const Vector of_inactive = columns.transpose() * curvatures.cwiseProduct(problem_.x() * direction);
    Matrix system = stepped * hessian - jacobian.matrix;
    system.diagonal().array() += 1 + 1e-12;
    const std::optional<Vector> solved = solve_system(std::move(system), residual - stepped * of_inactive, 0);
    if (!solved) return std::nullopt;
    direction(active) = *solved;
    return direction;
  }

  /// Takes the longest part of a Newton step that, after one prox step, does better than `plain`, a prox step
  /// alone.
  bool newton_step(const LossGradient& here, const Vector& plain, double size) {
    const std::optional<Vector> direction = newton_direction(here);
    if (!direction) return false;
    const double to_beat = problem_.objective(plain, problem_.x() * plain);
    // Along a flat direction the step is huge, and only the nearest kink of the penalty or the loss ends it.
    const double longest = std::min(1.0, 10 * plain.norm() / direction->norm());
    const double shortest = longest * (direction->norm() > plain.norm() / 3 ? 1e-8 : 1e-3);
    for (double length = longest; length > shortest; length /= 3) {
      const Vector moved = solution_.w + length * *direction;
      const Vector next = apply_prox(problem_, forward(moved, evaluate(moved).gradient), step_);
      const LossGradient there = evaluate(next);
      const double gain = to_beat - problem_.objective(next, there.z);
      const double rounding = 1e-14 * std::abs(to_beat);
      if (gain > rounding || (gain > -rounding && yardstick_.optimality(next, there.gradient) < size / 2)) {
        solution_.w = next;
        momentum_ = 0;
        return true;
      }
    }
    return false;
  }

  const Problem& problem_;
  const Yardstick& yardstick_;
  Vector metric_;
  Solution solution_;
  double step_;
  Vector ahead_;  ///< where the momentum puts the next gradient
  double momentum_ = 0;
};

}  // namespace

Solution proximal(const Problem& problem, const Yardstick& yardstick, Vector w, double aim) {
  return ProximalSolver(problem, yardstick, std::move(w)).run(aim);
}

}  // namespace ermine
