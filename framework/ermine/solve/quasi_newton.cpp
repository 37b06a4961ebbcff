#include <algorithm>

#include <ermine/numerics/secant_memory.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

/// Keeps the first step finite where no row has curvature at the start.
constexpr double least_start_curvature = 1e-8;
/// How many past steps L-BFGS remembers. With an l1 term, old steps belong to other active sets, so fewer help.
constexpr unsigned secants_with_l1 = 8U;
constexpr unsigned secants_if_smooth = 20U;

/// The Hessian's diagonal, were every row to have this curvature. With more columns than rows, one number for
/// columns of like scale keeps the steps in the rows' span, outside which only the penalty gives curvature.
Vector rough_diagonal(const Problem& problem, double curvature) {
  Vector squares = problem.features->rms().cwiseAbs2();
  auto penalised = squares.head(problem.penalised());
  constexpr int like_scale_ratio = 10;  // of mean squares: about a factor of 3 in scale
  if (problem.columns() > problem.rows() && penalised.maxCoeff() < like_scale_ratio * penalised.minCoeff())
    penalised.setConstant(penalised.mean());
  return curvature * squares + problem.on_penalised(problem.penalty->elastic()->l2);
}

// With an l1 term, each step stays in one orthant, where the objective is smooth: coefficients that would
// change sign stop at zero, and those at zero move only if their gradient exceeds l1 (Andrew and Gao's OWL-QN).
class QuasiNewton {
 public:
  QuasiNewton(const Problem& problem, Vector w, const std::function<void(Vector&)>& precondition)
      : problem_(problem),
        precondition_(precondition),
        weights_(problem.penalty->elastic().value()),
        strengths_(problem.on_penalised(weights_.l2)),
        thresholds_(problem.on_penalised(weights_.l1)),
        solution_{std::move(w)},
        here_(evaluate(solution_.w)),
        mean_curvature_(
            std::max(least_start_curvature, problem.curvatures(here_.z).sum() / problem.weights.sum())),
        inverse_diagonal_(rough_diagonal(problem, mean_curvature_).cwiseInverse()) {
    drop_lead();
  }

  Solution run(const Yardstick& yardstick, double aim, Index most_passes) {
    while (true) {
      const Vector least = least_subgradient(solution_.w, here_.gradient, thresholds_);
      const double size = yardstick.size(least);
      // The floor takes time to compute, so it is looked at only below this.
      constexpr double near_floor = 1e-10;
      const bool done = size <= aim || (size < near_floor && size <= yardstick.floor(solution_.w, here_.z));
      // The 16-bit copy gives the change in the gradient to about four digits. After the gradient has fallen by
      // this factor, an exact one is needed.
      constexpr double coarse_gain = 2e-4;
      if (nearby_ && (done || size < coarse_gain * exact_size_)) {  // only an exact gradient may end the solve
        nearby_.reset();
        here_ = evaluate(solution_.w);
        drop_lead();
        continue;
      }
      if (!done && !nearby_) consider_coarse_passes(size);
      if (done) {
        solution_.outcome = Outcome::converged;
        // The distance to the minimum is about the gradient over the least curvature. The ridge term bounds
        // that from below. The l1 term does not, so this is a guess in its place.
        constexpr double curvature_per_l1 = 1e-3;
        solution_.uncertainty =
            least.norm() / std::min(std::max(weights_.l2, weights_.l1 * curvature_per_l1), mean_curvature_);
        return solution_;
      }
      if (!advance(least, size, most_passes)) return solution_;
    }
  }

 private:
  LossGradient evaluate(const Vector& point) {
    ++solution_.iterations;
    LossGradient at = nearby_ ? nearby_->at(point) : loss_gradient(problem_, point);
    at.gradient += strengths_.cwiseProduct(point);
    return at;
  }

  /// The coarse copy costs about three passes, so it is made once the rate shows that many more are to come.
  void consider_coarse_passes(double size) {
    if (solution_.iterations == 1) first_size_ = size;
    constexpr int passes_to_judge = 3;
    constexpr double slow_rate = 0.35;  // for each pass; at this rate, eight digits take about 18 passes
    const bool slow = solution_.iterations >= passes_to_judge &&
                      size > first_size_ * std::pow(slow_rate, solution_.iterations - 1);
    if (!(slow || exact_size_ > 0) || !NearbyGradients::suit(problem_)) return;
    nearby_.emplace(problem_, solution_.w,
                    LossGradient{here_.z, here_.gradient - strengths_.cwiseProduct(solution_.w)});
    exact_size_ = size;
  }

  void drop_lead() { lead_ = lead_change_ = Vector::Zero(problem_.columns()); }

  /// False if the passes ran out first.
  bool advance(const Vector& least, double size, Index most_passes) {
    const Vector orthant = orthant_of(solution_.w, least, thresholds_);
    const Vector metric = (orthant.array() != 0 || thresholds_.array() == 0).select(inverse_diagonal_, 0);
    Vector direction = lead_ + memory_.step(least + lead_change_, [&](Vector& v) {
      if (precondition_) {
        precondition_(v);
      } else {
        v = scale_ * metric.cwiseProduct(v);
      }
    });
    for (; solution_.iterations < most_passes; drop_lead()) {
      const Vector step = step_within(solution_.w, direction, orthant, thresholds_);
      const double slope_before = step.dot(least);
      if (slope_before >= 0) {  // cut down to the orthant, it no longer descends
        direction = -scale_ * metric.cwiseProduct(least);
        ++solution_.iterations;
        continue;
      }
      LossGradient there = evaluate(solution_.w + step);
      const double slope_after = slope_before + step.dot(there.gradient - here_.gradient);
      // By convexity, a slope that is still negative proves descent. A step that passed the minimum is kept if
      // the slope there is less steep than at the start, which on a quadratic proves descent too. Far from the
      // minimum the objective must confirm it; close to it, rounding hides the objective's fall.
      constexpr double most_overshoot = 0.9;  // of the slope at the start
      constexpr double close_to_minimum = 1e-4;
      if (slope_after <= 0 || (slope_after < -most_overshoot * slope_before &&
                               (size < close_to_minimum || descends(step, there.z)))) {
        accept(step, std::move(there), metric, size);
        return true;
      }
      const double secant = slope_before / (slope_before - slope_after);
      // The secant's zero estimates the minimum. The limits keep a retry from vanishing, or from repeating the
      // step that failed.
      constexpr double hardest_cut = 0.05;
      constexpr double mildest_cut = 0.7;
      direction *= std::isfinite(secant) ? std::clamp(secant, hardest_cut, mildest_cut) : hardest_cut;
    }
    return false;
  }

  [[nodiscard]] bool descends(const Vector& step, const Vector& new_z) const {
    const double before = problem_.objective(solution_.w, here_.z);
    constexpr double objective_rounding = 1e-12;  // relative; generous for a sum over many rows
    return problem_.objective(solution_.w + step, new_z) <= before + objective_rounding * std::abs(before);
  }

  // Near the minimum, the gradient is all but linear along a step, so the lowest point of that line and its
  // gradient cost no pass. The next step starts from there, as in the conjugate gradient method.
  void accept(const Vector& step, LossGradient there, const Vector& metric, double size) {
    Vector line = step - lead_;
    Vector change = (metric.array() > 0).select(there.gradient - here_.gradient - lead_change_, 0);
    const bool same_orthant = weights_.l1 == 0 || (solution_.w.cwiseSign() == (solution_.w + step).cwiseSign());
    solution_.w += step;
    here_ = std::move(there);
    const double curvature = line.dot(change);
    if (!(curvature > 0)) return drop_lead();
    scale_ = curvature / change.dot(metric.cwiseProduct(change));
    const double further = -line.dot(least_subgradient(solution_.w, here_.gradient, thresholds_)) / curvature;
    // Below this size of the gradient, the steps are short enough to treat it as linear along them.
    constexpr double nearly_quadratic = 1e-2;
    const bool linear = same_orthant && (size < nearly_quadratic || is_quadratic(*problem_.loss));
    // The minimum is extrapolated, so it is trusted only near the step: not quite back to its start, and a few
    // of its lengths ahead.
    constexpr double farthest_back = -0.9;
    constexpr double farthest_ahead = 3.0;
    const double lead = linear ? std::clamp(further, farthest_back, farthest_ahead) : 0;
    lead_ = lead * line;
    lead_change_ = lead * change;
    memory_.remember(std::move(line), std::move(change));
  }

  const Problem& problem_;
  const std::function<void(Vector&)>& precondition_;
  ElasticWeights weights_;
  Vector strengths_;
  Vector thresholds_;
  std::optional<NearbyGradients> nearby_;
  double first_size_ = 0;
  double exact_size_ = 0;  ///< the gradient's size where `nearby_` last started
  Solution solution_;
  LossGradient here_;
  double mean_curvature_;
  Vector inverse_diagonal_;
  SecantMemory memory_{weights_.l1 > 0 ? secants_with_l1 : secants_if_smooth};
  double scale_ = 1;
  Vector lead_;         ///< from w to the minimum along the last step
  Vector lead_change_;  ///< the change of gradient that this would make
};

}  // namespace

Solution quasi_newton(const Problem& problem, const Yardstick& yardstick, Vector w, double aim,
                      Index most_passes, const std::function<void(Vector&)>& precondition) {
  return QuasiNewton(problem, std::move(w), precondition).run(yardstick, aim, most_passes);
}

}  // namespace ermine
