#pragma once

#include <ermine/model/population_error.hpp>
#include <ermine/theory/resolvent.hpp>

namespace ermine {

/// In the limit, given a row's position g = (xi, g2) and its force u = sigma f:
///     influence = u (tilt.g + sqrt(variance) N) + curvature u^2 + offset,     dfbeta = v2 u^2,
/// with N a standard normal variable.
struct InfluenceMap {
  Plane tilt;
  double variance;  ///< negative only under the published equations, and then there is no law
  double curvature;
  double offset;
  double v2;

  [[nodiscard]] double mean(Plane g, double u) const {
    return u * (tilt[0] * g[0] + tilt[1] * g[1] + curvature * u) + offset;
  }
  /// Per u^2, with the slice's unseen variable.
  [[nodiscard]] double variance_in(const Slice& slice) const {
    return variance + square(tilt[0] * slice.across[0] + tilt[1] * slice.across[1]);
  }
};

/// The population error's derivatives in s and m.
Plane error_gradient(const PopulationError& error, const FixedPoint& point);

InfluenceMap influence_map(const Resolvent::Origin& origin, const FixedPoint& point, double lambda,
                           Plane gradient);

struct LimitMoments {
  double influence_mean;
  double influence_sd;  ///< undefined where it is infinite
  double influence_skewness;
  double dfbeta_mean;
  double dfbeta_sd;
};

LimitMoments limit_moments(const TheorySetting& setting, const Measure& measure, const InfluenceMap& map);

}  // namespace ermine
