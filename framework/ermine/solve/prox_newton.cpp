#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/numerics/linear_system.hpp>
#include <ermine/numerics/roots.hpp>
#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/solve/prox_newton.hpp>

namespace ermine {
namespace {

/// Each costs a linear system. A damped step need not be exact, as a search on the true objective follows.
constexpr int most_dual_steps = 30;
/// A Newton step below this fraction of |w|, some thousands of roundings, is not worth taking.
constexpr double negligible_step = 1e-12;

/// The factor on t for the next damped step, given the fraction of this one that was taken and the linear
/// systems that it needed. As with a trust region, t grows while the quadratic model holds and shrinks when it
/// fails. A larger t needs fewer damped steps, but makes each one harder to solve.
double step_size_factor(double fraction_taken, int systems) {
  constexpr double after_failure = 0.1;
  constexpr double after_poor_step = 0.5;
  constexpr double after_hard_step = 2;
  constexpr double after_easy_step = 10;
  constexpr double poor_fraction = 0.1;
  constexpr int few_systems = 5;
  if (fraction_taken == 0) return after_failure;
  if (fraction_taken < poor_fraction) return after_poor_step;
  return systems <= few_systems ? after_easy_step : after_hard_step;
}

}  // namespace

ProxNewton::ProxNewton(const Problem& problem, const Yardstick& yardstick)
    : problem_(problem), yardstick_(yardstick) {}

void ProxNewton::start_at(Vector w, Vector subgradient, double gradient_step) {
  // A damped step costs far more than a gradient step, so its t starts at many times theirs.
  constexpr int least_gradient_steps = 1000;
  reach_ = std::max(reach_, least_gradient_steps * gradient_step);
  settled_ = false;
  anchor_ = w;
  subgradient_ = std::move(subgradient);
  move_to(evaluate(std::move(w)));
}

int ProxNewton::advance() { return try_newton_step() ? 1 : 1 + take_damped_step(); }

bool ProxNewton::reached(double aim) const {
  return here_.w == anchor_ &&
         (settled_ || here_.optimality <= std::max(aim, yardstick_.floor(here_.w, here_.loss.z)));
}

double ProxNewton::polish() {
  double length = infinity;
  // At the floor, the optimality is blind to directions of little curvature, and only the steps show them.
  for (double last = infinity; length > negligible_step * here_.w.norm(); last = length) {
    std::optional<Trial> trial = newton_trial();
    if (!trial) break;
    length = trial->length;
    const double allowed = std::max(here_.optimality, yardstick_.floor(here_.w, here_.loss.z));
    if (!(length < last / 2 && trial->point.optimality <= allowed)) break;
    accept(*trial);
  }
  return length;
}

ProxNewton::Point ProxNewton::evaluate(Vector w) const {
  check_interrupt();
  LossGradient loss = loss_gradient(problem_, w);
  const double objective = problem_.objective(w, loss.z);
  const double optimality = yardstick_.optimality(w, loss.gradient);
  return {std::move(w), std::move(loss), objective, optimality};
}

bool ProxNewton::improves(const Point& point) const {
  const double gain = here_.objective - point.objective;
  // A relative error of some tens of roundings, as the objective is a long sum.
  constexpr double objective_rounding = 1e-14;
  const double rounding = objective_rounding * std::abs(here_.objective);
  return gain > rounding || (gain > -rounding && point.optimality < here_.optimality / 2);
}

void ProxNewton::move_to(Point point) {
  here_ = std::move(point);
  curvatures_ = problem_.curvatures(here_.loss.z) / problem_.weights.sum();
}

Vector ProxNewton::curved(const Vector& v) const {
  return problem_.x().transpose() * curvatures_.cwiseProduct(problem_.x() * v);
}

std::optional<ProxNewton::Target> ProxNewton::solve(const Vector& u, const Vector& p, double t,
                                                    bool damped) const {
  const Vector right = (damped ? here_.w : p) - u - t * (here_.loss.gradient + curved(p - here_.w));
  const ProxJacobian jacobian(problem_, u, t);
  const std::vector<Index>& active = jacobian.active;
  if (active.empty()) return Target{right, p};
  Matrix hessian = weighted_gram(columns_of(problem_.x(), active), curvatures_);
  symmetrise(hessian);
  hessian *= t;
  // Keeps the system regular when active columns repeat each other.
  constexpr double ridge_against_rounding = 1e-13;
  hessian.diagonal() *= 1 + ridge_against_rounding;
  Matrix system = hessian * jacobian.matrix;
  system += Matrix::Identity(system.rows(), system.cols()) - (damped ? 0 : 1) * jacobian.matrix;
  const std::optional<Vector> solved = solve_system(std::move(system), right(active), 0);
  if (!solved) return std::nullopt;
  Vector move = Vector::Zero(u.size());
  move(active) = jacobian.matrix * *solved;
  Target target{right - t * curved(move), p + move};
  target.du(active) = *solved;
  return target;
}

std::optional<ProxNewton::Trial> ProxNewton::newton_trial() const {
  const double t = precise_step(problem_, anchor_);
  Vector u = anchor_ + t * subgradient_;
  const std::optional<Target> target = solve(u, apply_prox(problem_, u, t), t, false);
  if (!target) return std::nullopt;
  u += target->du;
  const Vector w = apply_prox(problem_, u, t);
  return Trial{evaluate(w), (u - w) / t, std::max((target->w - here_.w).norm(), (w - here_.w).norm())};
}

void ProxNewton::accept(Trial& trial) {
  anchor_ = trial.point.w;
  subgradient_ = std::move(trial.subgradient);
  move_to(std::move(trial.point));
}

bool ProxNewton::try_newton_step() {
  std::optional<Trial> trial = newton_trial();
  if (!trial) return false;
  const bool enough = trial->point.optimality < here_.optimality / 2;
  // If the penalty ties together columns of very different scale, the large column's rounding passes to the
  // small one, and the optimality cannot reach the estimated floor. So the solve also counts as settled when
  // the optimality is small and no longer halves, and the step is negligible. A step that has stopped shrinking
  // is itself rounding, so it may be somewhat longer.
  const bool shrinks = trial->length < std::exchange(last_length_, trial->length) / 2;
  constexpr double settled_optimality = 1e-9;  // a tenth of the default tolerance
  constexpr double negligible_stalled_step = 1e-10;
  settled_ = !enough && std::max(here_.optimality, trial->point.optimality) < settled_optimality &&
             trial->length < (shrinks ? negligible_step : negligible_stalled_step) * here_.w.norm();
  if (!settled_ && !improves(trial->point)) return false;
  accept(*trial);
  return enough || settled_;
}

// Minimises the loss's quadratic model + pen(p) + |p - w|^2 / (2 t) through its dual, which is smooth and
// convex. The dual's variable is a point v, with u = w - t (the model's gradient at v) and p = prox(u); the gap
// is |p - v|^2 / 2 in the Hessian's norm.
int ProxNewton::take_damped_step() {
  const double t = reach_;
  const Vector& w = here_.w;
  Vector u = anchor_ + t * subgradient_;
  Vector p = apply_prox(problem_, u, t);
  Vector v;
  int steps = 0;
  for (bool solved = false; !solved && steps < most_dual_steps; ++steps) {
    check_interrupt();
    const std::optional<Target> target = solve(u, p, t, true);
    if (!target) break;
    const auto slope = [&](double length) {
      return target->du.dot(apply_prox(problem_, u + length * target->du, t) - v - length * (target->w - v));
    };
    // The first step only finds a v that suits u.
    constexpr int length_bits = 30;  // a trial costs only a prox, so the search can be precise
    const double length = steps > 0 && slope(0) < 0 && slope(1) > 0 ? find_root(slope, 0, 1, length_bits) : 1;
    v = steps > 0 ? v + length * (target->w - v) : target->w;
    u += length * target->du;
    p = apply_prox(problem_, u, t);
    const auto squared = [&](const Vector& move) { return curvatures_.dot((problem_.x() * move).cwiseAbs2()); };
    // The step is solved once the duality gap is small beside the step itself, both as squared lengths.
    constexpr double gap_fraction = 0.01;
    solved = squared(p - v) <= gap_fraction * (squared(p - w) + (p - w).squaredNorm() / t);
  }
  Point next = evaluate(p);
  const Vector dz = next.loss.z - here_.loss.z;
  double length = 1;
  if (!improves(next)) {
    double least = here_.objective;
    length = 0;
    // The length is halved until it is negligible, or until the trial after the best one has done no better.
    constexpr double shortest_trial = 1e-9;
    constexpr int past_best_ratio = 3;  // between one halving and two
    for (double trial = 0.5; trial > shortest_trial && trial > length / past_best_ratio; trial /= 2) {
      const double objective = problem_.objective(w + trial * (p - w), here_.loss.z + trial * dz);
      if (objective < least) std::tie(least, length) = std::pair(objective, trial);
    }
    if (length > 0) next = evaluate(w + length * (p - w));
  }
  reach_ *= step_size_factor(length, steps);
  if (length == 0) return steps;
  subgradient_ = (u - p) / t;
  anchor_ = std::move(p);
  move_to(std::move(next));
  return steps;
}

}  // namespace ermine
