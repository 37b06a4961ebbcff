#include <Eigen/LU>
#include <fmt/format.h>

#include <ermine/theory/fixed_point.hpp>

namespace ermine {
namespace {

struct Precision {
  int order;
  double tolerance;  ///< of the quadrature
  double last_step;  ///< Newton ends once its step is this small
};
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
  explicit PointSolver(const TheorySetting& setting) : setting_(setting), rule_(setting, 4) {}

  /// A rough solution, from a strong penalty downwards in steps as long as Newton's method can follow.
  FixedPoint approach() {
    const double target = setting_.lambda;
    if (const auto direct = rough_solution(first_guess(target), target)) return *direct;
    double lambda = std::max(10 * target, 1.0);
    std::optional<FixedPoint> point = rough_solution(first_guess(lambda), lambda);
    for (int attempt = 0; attempt < 8 && !point; ++attempt) {
      lambda *= 10;
      point = rough_solution(first_guess(lambda), lambda);
    }
    for (double factor = 4; point && factor > 1.01;) {
      const double next = lambda / factor <= std::max(target, 1e-9) ? target : lambda / factor;
      const std::optional<FixedPoint> found = rough_solution(*point, next);
      if (found && next == target) return *found;
      if (found) {
        point = found;
        lambda = next;
      } else if (next == 0) {
        break;
      }
      factor = found ? std::min(10.0, factor * factor) : std::sqrt(factor);
    }
    throw ComputeError(
        fmt::format("the limiting equations could not be solved below lambda = {:.3g}; there may be no "
                    "finite fit. Strengthen the ridge penalty, or raise alpha",
                    lambda));
  }

 private:
  /// A few plain iterations, which are safe but slow near the end.
  FixedPoint first_guess(double lambda) {
    FixedPoint point{0, std::min(1.0, 1 / (lambda + 1e-300)), 1 / (setting_.alpha * (lambda + 0.3))};
    for (int iteration = 0; iteration < 2; ++iteration) {
      const Eigen::Vector3d residual = evaluate(point, lambda).residual;
      if (residual.allFinite()) point = moved(point, {residual[0], residual[1], -residual[2]});
    }
    return point;
  }

  Linearised evaluate(const FixedPoint& point, double lambda) {
    const auto far = [](double a, double b) { return !(a < 2 * b && b < 2 * a); };
    if (!adapted_ || far(point.s, adapted_->s) ||
        far(std::abs(point.m) + point.s, std::abs(adapted_->m) + adapted_->s)) {
      rule_.adapt(point, 1e-3);
      adapted_ = point;
    }
    return linearise(
        Measure(*setting_.loss, point, rule_.slices(point, rough.order), rough.order, rough.tolerance),
        setting_.alpha, lambda);
  }

  std::optional<FixedPoint> rough_solution(FixedPoint point, double lambda) {
    for (int iteration = 0; iteration < 25; ++iteration) {
      const Eigen::Vector3d step = evaluate(point, lambda).step();
      if (!step.allFinite() || !(point.s < 1e12 && point.s > 1e-14)) return std::nullopt;
      const double size = size_of(point, step);
      point = moved(point, step / std::max(1.0, size));
      if (size < rough.last_step && std::abs(step[0]) < 0.3) return point;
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
  for (int iteration = 0; iteration < 12; ++iteration) {
    Measure measure(*setting.loss, point, rule.slices(point, precision.order), precision.order,
                    precision.tolerance);
    const Eigen::Vector3d step = linearise(measure, setting.alpha, setting.lambda).step();
    const double size = size_of(point, step);
    if (!(size < 1)) break;
    point = moved(point, step);
    if (size < precision.last_step || (size < 1e-5 && size > last_size / 4)) return measure;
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
  SliceRule finer(setting, 14);  // a continuous sigma gets other points too, so that its error shows
  finer.adapt(point, coarse_precision.tolerance);
  Measure fine = refine(setting, finer, point, fine_precision);
  return {std::move(rule), std::move(coarse), std::move(fine)};
}

}  // namespace ermine
