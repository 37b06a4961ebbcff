#include <Eigen/LU>
#include <fmt/format.h>

#include <ermine/theory/fixed_point.hpp>

namespace ermine {
namespace {

/// Points in a panel of sigma, while the solution is only approached.
constexpr int rough_scale_order = 4;

struct Precision {
  int order;
  double tolerance;  ///< of the quadrature
  double last_step;  ///< Newton ends once its step is this small
};
/// `rough` only has to bring Newton's method close. The other two each give a full solution, and their
/// difference is the accuracy that is reported.
constexpr Precision rough{7, 1e-5, 1e-2};
constexpr Precision coarse_precision{12, 1e-10, 1e-9};
constexpr Precision fine_precision{18, 1e-12, 1e-11};

/// The equations' residuals at a point, and their derivatives in (m / s, log s, log V).
struct Linearised {
  Eigen::Vector3d residual;
  Eigen::Matrix3d jacobian;

  [[nodiscard]] Eigen::Vector3d step() const { return -jacobian.partialPivLu().solve(residual); }
};

// f depends on (s, m, V) through d f = -(a / sigma) h.d(s, m, V), so every derivative is an entry of E a h h'.
Linearised linearise(const Measure& measure, double alpha, double lambda) {
  const auto [m, s, v] = measure.point();
  const auto [products, vhat, damped, crossed] = measure.moments(v);
  const double pull = measure.mean(
      [](const Slice& slice, const Node& node) { return slice.sigma * node.f * position(slice, node.eta)[1]; });
  const double power =
      measure.mean([](const Slice& slice, const Node& node) { return square(slice.sigma * node.f); });
  const auto changes = [&, s = s, v = v, &products = products](Index row) {
    return Eigen::RowVector3d(products(row, 1) * s, products(row, 0) * s, products(row, 2) * v);
  };
  const double stiffness = lambda + vhat;
  const Eigen::RowVector3d of_stiffness =
      (changes(0) / s - Eigen::RowVector3d(0, vhat, 0)) / stiffness;  // of its log
  Linearised at;
  at.residual << (pull - lambda * m) / (stiffness * s), std::log(power / (alpha * square(stiffness * s))) / 2,
      std::log(alpha * v * stiffness);
  at.jacobian.row(0) = (-changes(1) - Eigen::RowVector3d(lambda * s, 0, 0)) / (stiffness * s);
  at.jacobian.row(1) = -changes(2) / power - of_stiffness - Eigen::RowVector3d(0, 1, 0);
  at.jacobian.row(2) = of_stiffness + Eigen::RowVector3d(0, 0, 1);
  return at;
}

FixedPoint moved(const FixedPoint& point, const Eigen::Vector3d& step) {
  return {point.m + point.s * step[0], point.s * std::exp(step[1]), point.v * std::exp(step[2])};
}

/// A step's size, with m measured against the length of w.
double size_of(const FixedPoint& point, const Eigen::Vector3d& step) {
  return std::max(
      {std::abs(step[0]) * point.s / std::hypot(point.m, point.s), std::abs(step[1]), std::abs(step[2])});
}

class PointSolver {
 public:
  explicit PointSolver(const TheorySetting& setting) : setting_(setting), rule_(setting, rough_scale_order) {}

  /// A rough solution, from a strong penalty downwards in steps as long as Newton's method can follow.
  FixedPoint approach() {
    const double target = setting_.lambda;
    if (const auto direct = rough_solution(first_guess(target), target)) return *direct;
    // A stronger penalty makes the equations easier, so the start is sought upwards.
    constexpr int penalty_ratio = 10;
    double lambda = std::max(penalty_ratio * target, 1.0);
    std::optional<FixedPoint> point = rough_solution(first_guess(lambda), lambda);
    constexpr int most_attempts = 8;
    for (int attempt = 0; attempt < most_attempts && !point; ++attempt) {
      lambda *= penalty_ratio;
      point = rough_solution(first_guess(lambda), lambda);
    }
    // Each step divides lambda by a factor, which is squared after a success and has its root taken after a
    // failure. Near 1, no progress is left to make.
    constexpr int first_factor = 4;
    constexpr double least_factor = 1.01;
    for (double factor = first_factor; point && factor > least_factor;) {
      // Division never reaches a target of 0, so from here it is tried.
      constexpr double nearly_unpenalised = 1e-9;
      const double next = lambda / factor <= std::max(target, nearly_unpenalised) ? target : lambda / factor;
      const std::optional<FixedPoint> found = rough_solution(*point, next);
      if (found && next == target) return *found;
      if (found) {
        point = found;
        lambda = next;
      } else if (next == 0) {
        break;
      }
      constexpr double largest_factor = 10.0;
      factor = found ? std::min(largest_factor, factor * factor) : std::sqrt(factor);
    }
    throw ComputeError(
        fmt::format("the limiting equations could not be solved below lambda = {:.3g}; there may be no "
                    "finite fit. Strengthen the ridge penalty, or raise alpha",
                    lambda));
  }

 private:
  /// A few plain iterations, which are safe but slow near the end.
  FixedPoint first_guess(double lambda) {
    constexpr double tiny_penalty = 1e-300;  // avoids dividing by 0
    // A guess at Vhat: logistic loss has at most 0.25, and square loss 1.
    constexpr double usual_curvature = 0.3;
    FixedPoint point{0, std::min(1.0, 1 / (lambda + tiny_penalty)),
                     1 / (setting_.alpha * (lambda + usual_curvature))};
    constexpr int plain_iterations = 2;
    for (int iteration = 0; iteration < plain_iterations; ++iteration) {
      const Eigen::Vector3d residual = evaluate(point, lambda).residual;
      if (residual.allFinite()) point = moved(point, {residual[0], residual[1], -residual[2]});
    }
    return point;
  }

  Linearised evaluate(const FixedPoint& point, double lambda) {
    // The panels are chosen again once the point has moved by a factor of 2.
    const auto far = [](double a, double b) { return !(a < 2 * b && b < 2 * a); };
    if (!adapted_ || far(point.s, adapted_->s) ||
        far(std::abs(point.m) + point.s, std::abs(adapted_->m) + adapted_->s)) {
      constexpr double panel_tolerance = 1e-3;  // loose, as this only approaches the solution
      rule_.adapt(point, panel_tolerance);
      adapted_ = point;
    }
    return linearise(
        Measure(*setting_.loss, point, rule_.slices(point, rough.order), rough.order, rough.tolerance),
        setting_.alpha, lambda);
  }

  std::optional<FixedPoint> rough_solution(FixedPoint point, double lambda) {
    constexpr int most_steps = 25;  // past this, a shorter step in lambda is the better remedy
    for (int iteration = 0; iteration < most_steps; ++iteration) {
      const Eigen::Vector3d step = evaluate(point, lambda).step();
      constexpr double largest_s = 1e12;  // outside this range, the iteration has run away
      constexpr double least_s = 1e-14;
      if (!step.allFinite() || !(point.s < largest_s && point.s > least_s)) return std::nullopt;
      const double size = size_of(point, step);
      point = moved(point, step / std::max(1.0, size));
      constexpr double settled_m_step = 0.3;  // in units of s, which can be far smaller than the length of w
      if (size < rough.last_step && std::abs(step[0]) < settled_m_step) return point;
    }
    return std::nullopt;
  }

  const TheorySetting& setting_;
  SliceRule rule_;
  std::optional<FixedPoint> adapted_;
};

/// Newton steps on one rule, until they are tiny or only rounding is left. Leaves `point` one step further on.
Measure refine(const TheorySetting& setting, const SliceRule& rule, FixedPoint& point,
               const Precision& precision) {
  double last_size = infinity;
  constexpr int most_steps = 12;  // from a rough solution, quadratic convergence needs far fewer
  for (int iteration = 0; iteration < most_steps; ++iteration) {
    Measure measure(*setting.loss, point, rule.slices(point, precision.order), precision.order,
                    precision.tolerance);
    const Eigen::Vector3d step = linearise(measure, setting.alpha, setting.lambda).step();
    const double size = size_of(point, step);
    if (!(size < 1)) break;
    point = moved(point, step);
    // Newton steps this small should shrink fast. If they do not, what is left is the quadrature's error or
    // rounding.
    constexpr double small_step = 1e-5;
    constexpr int least_shrinkage = 4;
    if (size < precision.last_step || (size < small_step && size > last_size / least_shrinkage)) return measure;
    last_size = size;
  }
  throw ComputeError(
      "the limiting equations could not be solved accurately here. Strengthen the ridge penalty");
}

}  // namespace

SolvedPoint solve_fixed_point(const TheorySetting& setting) {
  if (const std::string reason = setting.why_no_solution(); !reason.empty()) {
    throw ComputeError("the limiting equations have no solution: " + reason);
  }
  FixedPoint point = PointSolver(setting).approach();
  SliceRule rule(setting, coarse_precision.order);
  rule.adapt(point, coarse_precision.tolerance);
  Measure coarse = refine(setting, rule, point, coarse_precision);
  if (setting.population.scale.parts.empty()) {
    Measure fine = refine(setting, rule, point, fine_precision);
    return {std::move(rule), std::move(coarse), std::move(fine)};
  }
  // A continuous sigma gets other points than in the coarse solution, so that their error shows in the
  // difference.
  constexpr int finer_scale_order = 14;
  SliceRule finer(setting, finer_scale_order);
  finer.adapt(point, coarse_precision.tolerance);
  Measure fine = refine(setting, finer, point, fine_precision);
  return {std::move(rule), std::move(coarse), std::move(fine)};
}

}  // namespace ermine
