#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/numerics/linear_system.hpp>
#include <ermine/numerics/roots.hpp>
#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/solve/prox_newton.hpp>

namespace ermine {
namespace {

constexpr int most_dual_steps = 30;

}  // namespace

ProxNewton::ProxNewton(const Problem& problem, const Yardstick& yardstick)
    : problem_(problem), yardstick_(yardstick) {}

void ProxNewton::start_at(Vector w, Vector subgradient, double gradient_step) {
  reach_ = std::max(reach_, 1000 * gradient_step);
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
  for (double last = infinity; length > 1e-12 * here_.w.norm(); last = length) {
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
  const double rounding = 1e-14 * std::abs(here_.objective);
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
  hessian.diagonal() *= 1 + 1e-13;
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
  // A penalty that ties columns of unlike scale hands the large one's rounding to the small one, above the
  // floor. Short steps that have stopped shrinking show how much.
  const bool shrinks = trial->length < std::exchange(last_length_, trial->length) / 2;
  settled_ = !enough && std::max(here_.optimality, trial->point.optimality) < 1e-9 &&
             trial->length < (shrinks ? 1e-12 : 1e-10) * here_.w.norm();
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
    const double length = steps > 0 && slope(0) < 0 && slope(1) > 0 ? find_root(slope, 0, 1, 30) : 1;
    v = steps > 0 ? v + length * (target->w - v) : target->w;
    u += length * target->du;
    p = apply_prox(problem_, u, t);
    const auto squared = [&](const Vector& move) { return curvatures_.dot((problem_.x() * move).cwiseAbs2()); };
    solved = squared(p - v) <= 0.01 * (squared(p - w) + (p - w).squaredNorm() / t);
  }
  Point next = evaluate(p);
  const Vector dz = next.loss.z - here_.loss.z;
  double length = 1;
  if (!improves(next)) {
    double least = here_.objective;
    length = 0;
    for (double trial = 0.5; trial > 1e-9 && trial > length / 3; trial /= 2) {
      const double objective = problem_.objective(w + trial * (p - w), here_.loss.z + trial * dz);
      if (objective < least) std::tie(least, length) = std::pair(objective, trial);
    }
    if (length > 0) next = evaluate(w + length * (p - w));
  }
  reach_ *= length == 0 ? 0.1 : (length < 0.1 ? 0.5 : (steps <= 5 ? 10 : 2));
  if (length == 0) return steps;
  subgradient_ = (u - p) / t;
  anchor_ = std::move(p);
  move_to(std::move(next));
  return steps;
}

}  // namespace ermine
