#include <algorithm>

#include <ermine/numerics/secant_memory.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

/// The Hessian's diagonal, were every row to have this curvature. With more columns than rows, one number for
/// columns of like scale keeps the steps in the rows' span, outside which only the penalty gives curvature.
Vector rough_diagonal(const Problem& problem, double curvature) {
  Vector squares = problem.features->rms().cwiseAbs2();
  auto penalised = squares.head(problem.penalised());
  if (problem.columns() > problem.rows() && penalised.maxCoeff() < 10 * penalised.minCoeff())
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
        mean_curvature_(std::max(1e-8, problem.curvatures(here_.z).sum() / problem.weights.sum())),
        inverse_diagonal_(rough_diagonal(problem, mean_curvature_).cwiseInverse()) {
    drop_lead();
  }

  Solution run(const Yardstick& yardstick, double aim, Index most_passes) {
    while (true) {
      const Vector least = least_subgradient(solution_.w, here_.gradient, thresholds_);
      const double size = yardstick.size(least);
      const bool done = size <= aim || (size < 1e-10 && size <= yardstick.floor(solution_.w, here_.z));
      if (nearby_ && (done || size < 2e-4 * exact_size_)) {  // only an exact gradient may end the solve
        nearby_.reset();
        here_ = evaluate(solution_.w);
        drop_lead();
        continue;
      }
      if (!done && !nearby_) consider_coarse_passes(size);
      if (done) {
        solution_.outcome = Outcome::converged;
        solution_.uncertainty =
            least.norm() / std::min(std::max(weights_.l2, weights_.l1 * 1e-3), mean_curvature_);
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
    const bool slow =
        solution_.iterations >= 3 && size > first_size_ * std::pow(0.35, solution_.iterations - 1);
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
      precondition_ ? precondition_(v) : void(v = scale_ * metric.cwiseProduct(v));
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
      // By convexity, a slope that is still negative proves descent. Near the minimum, slopes alone must judge.
      if (slope_after <= 0 || (slope_after < -0.9 * slope_before && (size < 1e-4 || descends(step, there.z)))) {
        accept(step, std::move(there), metric, size);
        return true;
      }
      const double secant = slope_before / (slope_before - slope_after);
      direction *= std::isfinite(secant) ? std::clamp(secant, 0.05, 0.7) : 0.05;
    }
    return false;
  }

  [[nodiscard]] bool descends(const Vector& step, const Vector& new_z) const {
    const double before = problem_.objective(solution_.w, here_.z);
    return problem_.objective(solution_.w + step, new_z) <= before + 1e-12 * std::abs(before);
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
    const bool linear = same_orthant && (size < 1e-2 || is_quadratic(*problem_.loss));
    const double lead = linear ? std::clamp(further, -0.9, 3.0) : 0;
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
  SecantMemory memory_{weights_.l1 > 0 ? 8U : 20U};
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
