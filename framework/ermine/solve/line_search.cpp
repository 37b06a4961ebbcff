#include <algorithm>

#include <ermine/numerics/roots.hpp>
#include <ermine/solve/line_search.hpp>

namespace ermine {

double Line::slope(double t) const {
  const double total =
      problem.slopes(z + t * dz).dot(dz) / problem.weights.sum() + penalty_slope + t * penalty_curvature;
  // The root finder needs finite values. A slope that overflowed, or is not a number, counts as steeply uphill:
  // the step was too long.
  constexpr double steepest = 1e300;
  return total < steepest ? std::max(total, -steepest) : steepest;
}

double Line::best_length(double longest) const {
  const double at_start = slope(0);
  double high = std::min(1.0, longest);
  if (at_start >= 0) return high;  // only rounding is left
  double at_high = slope(high);
  // Wolfe's strong condition: the slope has fallen to this fraction of its start.
  constexpr double flat_enough = 0.05;
  if (std::abs(at_high) <= -flat_enough * at_start) return high;
  double low = 0;
  while (at_high < 0) {
    if (high >= longest) return longest;
    low = std::exchange(high, std::min(longest, 2 * high));
    at_high = slope(high);
  }
  // A nearly singular Hessian can overshoot by many powers of ten.
  constexpr double shortest_length = 1e-200;  // ends the loop well before underflow
  constexpr int backtrack_ratio = 16;
  while (low == 0 && high > shortest_length && slope(high / backtrack_ratio) > 0) high /= backtrack_ratio;
  // On a piecewise quadratic loss, the exact minimum decides which rows lie on which piece. On a smooth one,
  // the next Newton step corrects a rough length.
  constexpr int bits_with_kinks = 30;
  constexpr int bits_if_smooth = 8;
  return find_root([&](double t) { return slope(t); }, low, high,
                   problem.loss->traits().piecewise_quadratic ? bits_with_kinks : bits_if_smooth);
}

}  // namespace ermine
