#include <ermine/base/memory.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/solve/line_search.hpp>
#include <ermine/solve/separation.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

/// The damping is a fraction of a typical row's curvature. It rises and falls by this ratio, as in Marquardt's
/// rule.
constexpr int damping_ratio = 10;
constexpr double starting_damping = 1e-4;  ///< small, so that the first damped step is still close to Newton's

/// The factorised Hessian of the summed objective. Where the rows give too little curvature (Huber with few
/// rows in its quadratic zone), every row gets a little more.
class DampedHessian {
 public:
  explicit DampedHessian(const Problem& problem)
      : problem_(problem),
        ridge_(problem.on_penalised(ridge_strength(*problem.penalty).value() * problem.weights.sum())) {
    constexpr int hessian_copies = 4;  // room for the Hessian, its factor and work space
    require_memory(static_cast<double>(problem.x().size()) +
                       hessian_copies * square(static_cast<double>(problem.columns())),
                   "", "the Hessian");
  }

  /// False if no damping makes it regular.
  bool update(const Vector& z) {
    Vector curvatures = problem_.curvatures(z);
    const double spread = 1 + std::sqrt(z.squaredNorm() / static_cast<double>(z.size()));
    const double unit = (curvatures.sum() + problem_.slopes(z).lpNorm<1>() / spread) / problem_.weights.sum();
    constexpr int most_attempts = 4;  // each costs a factorisation, with more damping than the last
    for (int attempt = 0; attempt < most_attempts; ++attempt, more_damping()) {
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
    constexpr double short_step = 0.1;  // the Newton step was ten times too long
    if (length < short_step && !problem_.loss->traits().piecewise_quadratic) more_damping();
    constexpr double full_step = 0.6;       // near enough to 1 to trust the quadratic model
    constexpr double least_damping = 1e-7;  // below it, damping ends, so that convergence is quadratic again
    if (length > full_step) damping_ = damping_ > least_damping ? damping_ / damping_ratio : 0;
  }

  [[nodiscard]] bool damped() const { return damping_ > 0; }
  [[nodiscard]] bool singular_at(const Vector& z) const {
    return !Factor::of(problem_.x(), problem_.curvatures(z), ridge_);
  }
  [[nodiscard]] Vector step(const Vector& gradient) const {
    return factor_.value().solve(-problem_.weights.sum() * gradient);
  }

 private:
  void more_damping() { damping_ = damping_ == 0 ? starting_damping : std::min(1.0, damping_ratio * damping_); }

  const Problem& problem_;
  Vector ridge_;
  double damping_ = 0;
  Vector factorised_;
  std::optional<Factor> factor_;
};

/// Without a penalty the minimum may lie at infinity. That is decided once, and as late as is safe, because the
/// decision is quickest near the end of the fit.
class SeparationWatch {
 public:
  explicit SeparationWatch(const Problem& problem) : problem_(problem) {
    if (ridge_strength(*problem.penalty) == 0) sides_ = free_sides(problem);
    undecided_ = !sides_.isZero(0);
  }

  [[nodiscard]] bool undecided() const { return undecided_; }

  /// Whether the fit has come far enough, or has put every row on its free side.
  [[nodiscard]] bool is_due(const Vector& z, double gradient_size, Index iterations) const {
    constexpr double small_gradient = 1e-10;
    constexpr Index many_iterations = 50;  // a finite fit seldom takes 20
    return undecided_ && (gradient_size < small_gradient || iterations >= many_iterations ||
                          (problem_.weights.array() == 0 || sides_.array() * z.array() > 0).all());
  }

  bool finds_separation(const Vector& w) {
    return std::exchange(undecided_, false) && find_separation(problem_, problem_.x() * w).exists();
  }

 private:
  const Problem& problem_;
  Vector sides_;
  bool undecided_;
};

}  // namespace

Solution newton(const Problem& problem, const Yardstick& yardstick, Vector w) {
  const double ridge = ridge_strength(*problem.penalty).value();
  const Vector strengths = problem.on_penalised(ridge);
  const LossTraits traits = problem.loss->traits();
  SeparationWatch watch(problem);
  DampedHessian hessian(problem);
  Solution solution{std::move(w)};
  const auto end = [&](Outcome outcome) {
    solution.outcome = watch.finds_separation(solution.w) ? Outcome::separable : outcome;
    return solution;
  };
  double last_size = infinity;
  int steps_at_floor = 0;
  // The limit only ends a solve that has stalled. It grows with the columns because, on a piecewise quadratic
  // loss, a step may bring only one more row into the quadratic zone.
  constexpr int spare_steps = 1000;
  constexpr int steps_per_column = 2;
  const Index most_steps = spare_steps + steps_per_column * problem.columns();
  for (; solution.iterations < most_steps; ++solution.iterations) {
    auto [z, gradient] = loss_gradient(problem, solution.w);
    gradient += strengths.cwiseProduct(solution.w);
    const double size = yardstick.size(gradient);
    if (!std::isfinite(size)) return end(Outcome::stalled);
    if (watch.is_due(z, size, solution.iterations) && watch.finds_separation(solution.w))
      return end(Outcome::separable);
    const bool at_floor = size <= yardstick.floor(solution.w, z);
    // An old factorisation serves for as long as each step divides the gradient by this.
    constexpr int gain_to_reuse = 30;
    // On separable data the gradient shrinks while the steps stay long. Until that is ruled out, a long step
    // calls for a new factorisation.
    constexpr double long_step = 1e-3;
    const bool reuse = solution.iterations > 0 && !traits.piecewise_quadratic &&
                       (size < last_size / gain_to_reuse || at_floor) &&
                       !(watch.undecided() && solution.uncertainty > long_step);
    if (!reuse && !hessian.update(z)) return end(Outcome::not_unique);
    last_size = size;
    const Vector step = hessian.step(gradient);
    const Line line{problem, z, problem.x() * step, strengths.cwiseProduct(solution.w).dot(step),
                    strengths.cwiseProduct(step).dot(step)};
    // Damping can shorten a step by any factor, so the search may stretch it far. An undamped step has about
    // the right length.
    constexpr double longest_if_damped = 1e6;
    constexpr int longest_if_undamped = 4;
    const double longest = hessian.damped() ? longest_if_damped : longest_if_undamped;
    const double length = at_floor && !hessian.damped() ? 1 : line.best_length(longest);
    solution.w += length * step;
    solution.uncertainty = step.norm();
    // Where the curvature is small, w can be far off although the gradient is at its rounding floor. So two
    // more Newton steps are taken there.
    if (at_floor && ++steps_at_floor == 2) {
      // The last step came from a gradient that is mostly rounding, so its length may understate the error. Add
      // the step that a gradient of the rounding's size would cause, which is long where the loss is nearly
      // flat.
      const Vector rounding =
          epsilon * problem.slopes(z).norm() / problem.weights.sum() * problem.features->rms();
      solution.uncertainty += hessian.step(rounding).norm();
      return end(hessian.damped() && hessian.singular_at(z) ? Outcome::not_unique : Outcome::converged);
    }
    if (!at_floor) hessian.adapt(length);
  }
  return end(Outcome::stalled);
}

}  // namespace ermine
