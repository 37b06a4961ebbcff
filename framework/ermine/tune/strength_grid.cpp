#include <algorithm>

#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/solve/fit.hpp>
#include <ermine/tune/strength_grid.hpp>

namespace ermine {
namespace {

/// The range in which strengths are searched: wide enough for any units, and far from overflow.
constexpr double weakest_factor = 1e-30;
constexpr double strongest_factor = 1e30;
/// The path starts where the penalty lets through this share of a gradient step.
constexpr double first_share = 0.01;

/// One gradient step from w, and what the penalty's prox makes of it at each strength.
class TrialStep {
 public:
  TrialStep(const Problem& problem, const Vector& w) : problem_(problem) {
    const auto [z, gradient] = loss_gradient(problem, w);
    constexpr double least_curvature = 1e-6;  // keeps the step finite where no row has curvature
    const double curvature = std::max(least_curvature, problem.curvatures(z).sum() / problem.weights.sum());
    length_ = 1 / (curvature * problem.features->rms().head(problem.penalised()).cwiseAbs2().mean());
    target_ = w - length_ * gradient;
    target_.tail(problem.columns() - problem.penalised()).setZero();
    free_part_ = find_free_part();
  }

  [[nodiscard]] bool has_free_part() const { return !free_part_.isZero(0); }

  /// Of what the penalty can hold back, the share that it lets through at this strength.
  [[nodiscard]] double share_passed(double factor) const {
    return (after_prox(factor) - free_part_).norm() / (target_ - free_part_).norm();
  }

  /// The least factor that lets no more than this share through.
  [[nodiscard]] double factor_passing(double share) const {
    double low = weakest_factor;
    double high = strongest_factor;
    constexpr int halvings = 30;  // they narrow the range's 60 decades to seven digits
    for (int halving = 0; halving < halvings; ++halving) {
      const double middle = std::sqrt(low * high);
      if (middle < saturating_factor_ && share_passed(middle) > share) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }

 private:
  [[nodiscard]] Vector after_prox(double factor) const {
    return apply_prox(problem_, target_, factor * length_);
  }

  /// What no strength removes. The strength grows only until the prox stands still, as a far greater one could
  /// cost a prox all its digits.
  Vector find_free_part() {
    constexpr double noticeable = 1e-6;      // relative to the step
    constexpr double standing_still = 1e-9;  // a decade's change, relative to all that was removed
    const Vector unpenalised = after_prox(weakest_factor);  // a constraint acts at any strength
    Vector last = unpenalised;
    for (double factor = 10 * weakest_factor; factor < strongest_factor; factor *= 10) {
      const Vector next = after_prox(factor);
      const double removed = (next - unpenalised).norm();
      if (removed > noticeable * target_.norm() && (next - last).norm() <= standing_still * removed) {
        saturating_factor_ = factor;
        if (next.norm() > noticeable * target_.norm()) return next;
        break;
      }
      last = next;
    }
    return Vector::Zero(target_.size());
  }

  const Problem& problem_;
  double length_;
  Vector target_;
  Vector free_part_;
  double saturating_factor_ = infinity;
};

/// The step from the fit under an overwhelming penalty. Most penalties leave only the best constant.
TrialStep step_from_strongest_fit(const Problem& problem) {
  Vector w = Vector::Zero(problem.columns());
  if (problem.intercept()) w[problem.penalised()] = best_constant(problem).value_or(0);
  TrialStep from_constant(problem, w);
  if (!from_constant.has_free_part()) return from_constant;
  constexpr double overwhelming = 100;  // times the strength at which the path would start
  Problem held = problem;
  held.penalty = problem.penalty->scaled(overwhelming * from_constant.factor_passing(first_share));
  return {problem, solve(held, w, default_tolerance).w};
}

}  // namespace

StrengthGrid default_grid(const Problem& problem, Index count) {
  const TrialStep step = step_from_strongest_fit(problem);
  // With many features, the leading directions have d / n times the average curvature.
  const double wide =
      std::max(1.0, static_cast<double>(problem.columns()) / static_cast<double>(problem.rows()));
  const double share = first_share / wide;
  const double first = step.factor_passing(share);
  // At twice the strength, ridge still lets half as much through, and the lasso nothing but rounding.
  constexpr double above_rounding = 1e-4;
  const bool only_shrinks = step.share_passed(2 * first) > above_rounding * share;
  // How many powers of ten the planned grid spans. More would cover more problems, with a coarser spacing. A
  // wide sparse fit soon has as many coefficients as rows. Ridge acts on squared scales, so it needs about
  // twice the lasso's span.
  constexpr int wide_sparse_decades = 2;
  constexpr double tall_sparse_decades = 3.5;
  const double sparse_decades = wide > 1 ? wide_sparse_decades : tall_sparse_decades;
  constexpr double shrinking_decades = 7.5;
  const double spacing = (only_shrinks ? shrinking_decades : sparse_decades) / static_cast<double>(count - 1);
  // Columns of a smaller scale need a weaker penalty: under ridge, by the square of the ratio.
  const auto squares = problem.features->rms().head(problem.penalised()).cwiseAbs2();
  const double spread = std::log10(squares.mean() / squares.minCoeff()) / (only_shrinks ? 1 : 2);
  constexpr double most_lead_decades = 16.0;  // the digits of a double
  StrengthGrid grid{{}, static_cast<Index>(std::min(spread, most_lead_decades) / spacing)};
  // How far the path may be followed, somewhat past its plan, while the fit has freedom to spare.
  constexpr int shrinking_search_decades = 9;
  constexpr int sparse_search_decades = 5;
  grid.longest_search =
      grid.lead +
      static_cast<Index>((only_shrinks ? shrinking_search_decades : sparse_search_decades) / spacing);
  for (Index k = 0; k < count + grid.lead; ++k)
    grid.factors.push_back(first * std::pow(10, -spacing * static_cast<double>(k)));
  return grid;
}

}  // namespace ermine
