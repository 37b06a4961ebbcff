#pragma once

#include <ermine/model/label_law.hpp>

namespace ermine {

/// Noise is followed out to this many standard deviations of its normal variable, or to this size. A loss that
/// is quadratic over a wide range has moments that lie very far out.
inline constexpr double noise_reach = 13;
inline constexpr double largest_noise = 1e10;

/// A point of the limit n, d -> infinity with n / d = alpha, under the penalty lambda |w|^2 / 2.
struct TheorySetting {
  std::shared_ptr<const Loss> loss;
  Population population;
  double alpha;
  double lambda;

  /// About how much of the mean of |slope|^power lies in noise beyond the quadrature's reach: 1 if it is
  /// infinite.
  [[nodiscard]] double tail_share(double power) const;
  [[nodiscard]] bool has_slope_moment(double power) const { return tail_share(power) < 0.9; }
  /// Why the limiting equations have no solution here; "" if nothing is known against one.
  [[nodiscard]] std::string why_no_solution() const;
};

/// With no penalty, labels of two classes are separable once d / n passes this: the least over t of
/// E max(0, xi - t y g2)^2.
double separation_threshold(const Population& population);

/// The solution of the fixed-point equations. m and s are as in Overlap, and v is V(0).
struct FixedPoint {
  double m;
  double s;
  double v;
};

}  // namespace ermine
