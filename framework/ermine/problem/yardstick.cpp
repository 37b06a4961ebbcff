#include <algorithm>

#include <ermine/numerics/roots.hpp>
#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/problem/yardstick.hpp>

namespace ermine {

std::optional<double> best_constant(const Problem& problem) {
  if (!problem.intercept()) return 0;
  constexpr double steepest = 1e300;  // the root finder needs finite values
  const auto slope = [&](double constant) {
    return std::clamp(problem.slopes(Vector::Constant(problem.rows(), constant)).sum(), -steepest, steepest);
  };
  constexpr double far_constant = 1e100;  // the slope here stands for its limit
  if (!(slope(-far_constant) < 0 && slope(far_constant) > 0)) return std::nullopt;
  const double direction = slope(0) > 0 ? -1 : 1;
  double near = 0;
  double far = direction;
  constexpr int bracket_growth = 8;  // quick to reach labels of any scale
  while (direction * slope(far) < 0) near = std::exchange(far, bracket_growth * far);
  constexpr int constant_bits = 40;  // about 12 digits; it serves as a start and to set a unit
  return find_root(slope, std::min(near, far), std::max(near, far), constant_bits);
}

Yardstick::Yardstick(const Problem& problem, double constant) : problem_(problem) {
  const Vector slopes = problem.slopes(Vector::Constant(problem.rows(), constant));
  const Vector per_weight = (problem.weights.array() > 0).select(slopes.cwiseQuotient(problem.weights), 0);
  slope_unit_ = std::sqrt(slopes.dot(per_weight) / problem.weights.sum());
  if (!(slope_unit_ > 0)) slope_unit_ = 1;
}

double Yardstick::size(const Vector& gradient) const {
  return gradient.cwiseQuotient(problem_.features->rms()).norm() / slope_unit_;
}

double Yardstick::optimality(const Vector& w, const Vector& loss_gradient) const {
  const Index penalised = problem_.penalised();
  Vector least = loss_gradient;
  if (const auto weights = problem_.penalty->elastic()) {
    least += problem_.on_penalised(weights->l2).cwiseProduct(w);
    return size(least_subgradient(w, least, problem_.on_penalised(weights->l1)));
  }
  // For any other penalty, the proximal gradient, which is zero exactly at the minimum.
  const double step = precise_step(problem_, w);
  const Vector moved = (w - step * loss_gradient).head(penalised);
  problem_.penalty->prox(in(moved), step, out(least).first(penalised));
  least.head(penalised) = (w - least).head(penalised) / step;
  return size(least);
}

double Yardstick::floor(const Vector& w, const Vector& z) const {
  // A prediction is off by epsilon times the size of its terms, and the slope by that times the curvature.
  const double terms = w.cwiseProduct(problem_.features->rms()).norm();
  const double slope_error = (terms * problem_.curvatures(z).norm() + problem_.slopes(z).norm()) /
                             problem_.weights.sum() * std::sqrt(static_cast<double>(problem_.rows()));
  // A prox's argument is rounded too, at the size of w.
  const Vector& rms = problem_.features->rms();
  constexpr int prox_roundings = 4;  // a few operations form the argument and the result
  const double prox_error =
      problem_.penalty->elastic()
          ? 0
          : prox_roundings * w.cwiseQuotient(rms).head(problem_.penalised()).norm() / precise_step(problem_, w);
  // The columns' errors add in squares. A few more are counted, since a sum of few terms varies more about its
  // typical size.
  constexpr int spare_columns = 4;
  const double error =
      slope_error * std::sqrt(static_cast<double>(problem_.columns()) + spare_columns) + prox_error;
  // These are typical sizes, and a solver must be able to get below the floor.
  constexpr int safety_factor = 4;
  return std::isfinite(error) ? safety_factor * epsilon * error / slope_unit_
                              : 0;  // an overflow excuses nothing
}

}  // namespace ermine
