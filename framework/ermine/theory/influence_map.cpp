#include <ermine/theory/influence_map.hpp>

namespace ermine {

Plane error_gradient(const PopulationError& error, const FixedPoint& point) {
  // Its sixth power, and the rounding divided by it, are both about 1e-12 or less.
  constexpr double relative_step = 0.01;
  constexpr int slow_growth = 10;  // above 1, the step grows only slowly with s
  // Sixth-order differences. The error is smooth on the scale of s, or of 1 under an exponential response.
  const double step = relative_step * std::min(point.s, 1 + point.s / slow_growth);
  Plane gradient{};
  for (const auto& [k, weight] : {std::pair{1, 0.75}, {2, -0.15}, {3, 1.0 / 60}}) {
    gradient[0] +=
        weight / step * (error({point.m, point.s + k * step}) - error({point.m, point.s - k * step}));
    gradient[1] +=
        weight / step * (error({point.m + k * step, point.s}) - error({point.m - k * step, point.s}));
  }
  return gradient;
}

InfluenceMap influence_map(const Resolvent::Origin& origin, const FixedPoint& point, double lambda,
                           Plane gradient) {
  const Eigen::Vector2d slope(gradient[0], gradient[1]);
  const Eigen::Vector2d tilt = origin.first.q.transpose() * slope;
  const double whole = slope.dot(origin.second.q * slope);
  double variance = whole - tilt.squaredNorm();
  constexpr double variance_rounding = 1e-8;  // a difference of near-equal terms may fall this far below 0
  if (variance < 0 && variance > -variance_rounding * whole) variance = 0;
  const double in_q = gradient[0] / (2 * point.s);
  return {{tilt[0], tilt[1]},
          variance,
          in_q * origin.second.v - slope.dot(origin.kappa) / 2,
          -lambda * Eigen::Vector2d(point.s, point.m).dot(origin.first.q * slope),
          origin.second.v};
}

LimitMoments limit_moments(const TheorySetting& setting, const Measure& measure, const InfluenceMap& map) {
  // E function(mean, variance, dfbeta), of the influence given the row
  const auto mean_of = [&](const auto& function) {
    return measure.mean([&](const Slice& slice, const Node& node) {
      const double u = slice.sigma * node.f;
      return function(map.mean(position(slice, node.eta), u), u * u * map.variance_in(slice), u * u * map.v2);
    });
  };
  const double mean = mean_of([](double own, double, double) { return own; });
  const double dfbeta = mean_of([](double, double, double own) { return own; });
  LimitMoments moments{mean, undefined, undefined, dfbeta, undefined};
  if (!setting.has_slope_moment(4)) return moments;
  moments.dfbeta_sd = std::sqrt(mean_of([&](double, double, double own) { return square(own - dfbeta); }));
  if (map.variance < 0) return moments;
  const double sd =
      std::sqrt(mean_of([&](double own, double variance, double) { return square(own - mean) + variance; }));
  moments.influence_sd = sd;
  if (!setting.has_slope_moment(6)) return moments;
  moments.influence_skewness = mean_of([&](double own, double variance, double) {
                                 return (own - mean) * (square(own - mean) + 3 * variance);
                               }) /
                               (sd * sd * sd);
  return moments;
}

}  // namespace ermine
