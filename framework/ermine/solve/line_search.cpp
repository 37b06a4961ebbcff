#include <algorithm>

#include <ermine/numerics/roots.hpp>
#include <ermine/solve/line_search.hpp>

namespace ermine {

double Line::slope(double t) const {
  const double total =
      problem.slopes(z + t * dz).dot(dz) / problem.weights.sum() + penalty_slope + t * penalty_curvature;
  return total < 1e300 ? std::max(total, -1e300) : 1e300;  // an overflow is an overshoot
}

double Line::best_length(double longest) const {
  const double at_start = slope(0);
  double high = std::min(1.0, longest);
  if (at_start >= 0) return high;  // only rounding is left
  double at_high = slope(high);
  if (std::abs(at_high) <= -0.05 * at_start) return high;
  double low = 0;
  while (at_high < 0) {
    if (high >= longest) return longest;
    low = std::exchange(high, std::min(longest, 2 * high));
    at_high = slope(high);
  }
  // A nearly singular Hessian can overshoot by many powers of ten.
  while (low == 0 && high > 1e-200 && slope(high / 16) > 0) high /= 16;
  return find_root([&](double t) { return slope(t); }, low, high,
                   problem.loss->traits().piecewise_quadratic ? 30 : 8);
}

}  // namespace ermine
