#include <ermine/base/memory.hpp>
#include <ermine/fit/line_search.hpp>
#include <ermine/fit/solve.hpp>
#include <ermine/numerics/factor.hpp>

namespace ermine {
namespace {

/// The factorised Hessian of the summed objective. Where the rows give too little curvature (Huber with few
/// rows in its quadratic zone), every row gets a little more.
class DampedHessian {
 public:
  explicit DampedHessian(const Problem& problem)
      : problem_(problem),
        ridge_(problem.on_penalised(ridge_strength(*problem.penalty).value() * problem.weights.sum())) {
    require_memory(static_cast<double>(problem.x().size()) + 4 * square(static_cast<double>(problem.columns())),
                   "", "the Hessian");
  }

  /// False if no damping makes it regular.
  bool update(const Vector& z) {
    Vector curvatures = problem_.curvatures(z);
    const double spread = 1 + std::sqrt(z.squaredNorm() / static_cast<double>(z.size()));
    const double unit = (curvatures.sum() + problem_.slopes(z).lpNorm<1>() / spread) / problem_.weights.sum();
    for (int attempt = 0; attempt < 4; ++attempt, more_damping()) {
      Vector damped = curvatures + damping_ * (unit > 0 ? unit : 1) * problem_.weights;
      if (factor_ && damped == factorised_) return true;
      factorised_ = std::move(damped);
      factor_ = Factor::of(problem_.x(), factorised_, ridge_);
      if (factor_) return true;
    }
    return false;
  }

  /// Like Levenberg and Marquardt: short steps raise the damping, and full ones lower it. On a piecewise
  /// quadratic loss, a short step only shows that a row met its kink, and undamped steps end after finitely
  /// many.
  void adapt(double length) {
    if (length < 0.1 && !problem_.loss->traits().piecewise_quadratic) more_damping();
    if (length > 0.6) damping_ = damping_ > 1e-7 ? damping_ / 10 : 0;
  }

  [[nodiscard]] bool damped() const { return damping_ > 0; }
  [[nodiscard]] bool singular_at(const Vector& z) const {
    return !Factor::of(problem_.x(), problem_.curvatures(z), ridge_);
  }
  [[nodiscard]] Vector step(const Vector& gradient) const {
    return factor_.value().solve(-problem_.weights.sum() * gradient);
  }

 private:
  void more_damping() { damping_ = damping_ == 0 ? 1e-4 : std::min(1.0, 10 * damping_); }

  const Problem& problem_;
  Vector ridge_;
  double damping_ = 0;
  Vector factorised_;
  std::optional<Factor> factor_;
};

/// With the gradient all but zero, a step that still moves predictions by O(1) and could be taken a thousand
/// times over at no cost shows that the minimum is at infinity.
bool runs_off(const Problem& problem, const Vector& w, const Vector& z, const Vector& step, const Vector& dz) {
  const double largest_move = (problem.weights.array() > 0).select(dz.array().abs(), 0).maxCoeff();
  if (largest_move < 1e-2) return false;
  const double far = 1e3 / largest_move;
  const double here = problem.objective(w, z);
  return problem.objective(w + far * step, z + far * dz) <= here + 1e-13 * std::abs(here);
}

}  // namespace

Solution newton(const Problem& problem, const Yardstick& yardstick, Vector w) {
  const double ridge = ridge_strength(*problem.penalty).value();
  const Vector strengths = problem.on_penalised(ridge);
  const LossTraits traits = problem.loss->traits();
  const bool may_run_off = ridge == 0 && (traits.labels != Labels::real || traits.decreasing);
  DampedHessian hessian(problem);
  Solution solution{std::move(w)};
  double last_size = infinity;
  int steps_at_floor = 0;
  for (; solution.iterations < 1000 + 2 * problem.columns(); ++solution.iterations) {
    auto [z, gradient] = loss_gradient(problem, solution.w);
    gradient += strengths.cwiseProduct(solution.w);
    const double size = yardstick.size(gradient);
    if (!std::isfinite(size)) return solution;
    if (ridge == 0 && traits.labels == Labels::binary &&
        (problem.weights.array() == 0 || problem.y.array() * z.array() > 0).all()) {
      solution.outcome = Outcome::separable;
      return solution;
    }
    const bool at_floor = size <= yardstick.floor(solution.w, z);
    // An old factorisation serves for as long as each step gains a factor of 30.
    const bool reuse = solution.iterations > 0 && !traits.piecewise_quadratic &&
                       (size < last_size / 30 || at_floor) && !(may_run_off && solution.uncertainty > 1e-3);
    if (!reuse && !hessian.update(z)) {
      solution.outcome = Outcome::not_unique;
      return solution;
    }
    last_size = size;
    const Vector step = hessian.step(gradient);
    const Line line{problem, z, problem.x() * step, strengths.cwiseProduct(solution.w).dot(step),
                    strengths.cwiseProduct(step).dot(step)};
    if (may_run_off && size < 1e-8 && runs_off(problem, solution.w, z, step, line.dz)) {
      solution.outcome = Outcome::separable;
      return solution;
    }
    const double length = at_floor && !hessian.damped() ? 1 : line.best_length(hessian.damped() ? 1e6 : 4);
    solution.w += length * step;
    solution.uncertainty = step.norm();
    // Steps past the floor refine the directions in which the gradient says little.
    if (at_floor && ++steps_at_floor == 2) {
      solution.outcome = hessian.damped() && hessian.singular_at(z) ? Outcome::not_unique : Outcome::converged;
      return solution;
    }
    if (!at_floor) hessian.adapt(length);
  }
  return solution;
}

}  // namespace ermine
