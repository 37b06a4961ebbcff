#include <algorithm>

#include <ermine/numerics/roots.hpp>
#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/problem/yardstick.hpp>

namespace ermine {

std::optional<double> best_constant(const Problem& problem) {
  if (!problem.intercept()) return 0;
  const auto slope = [&](double constant) {
    return std::clamp(problem.slopes(Vector::Constant(problem.rows(), constant)).sum(), -1e300, 1e300);
  };
  if (!(slope(-1e100) < 0 && slope(1e100) > 0)) return std::nullopt;
  const double direction = slope(0) > 0 ? -1 : 1;
  double near = 0;
  double far = direction;
  while (direction * slope(far) < 0) near = std::exchange(far, 8 * far);
  return find_root(slope, std::min(near, far), std::max(near, far), 40);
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
  const double prox_error =
      problem_.penalty->elastic()
          ? 0
          : 4 * w.cwiseQuotient(rms).head(problem_.penalised()).norm() / precise_step(problem_, w);
  const double error = slope_error * std::sqrt(static_cast<double>(problem_.columns()) + 4) + prox_error;
  return std::isfinite(error) ? 4 * epsilon * error / slope_unit_ : 0;  // an overflow excuses nothing
}

}  // namespace ermine
