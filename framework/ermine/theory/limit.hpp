#pragma once

#include <ermine/theory/fixed_point.hpp>
#include <ermine/theory/influence_map.hpp>

namespace ermine {

/// The solved theory at one setting: the fixed point, the resolvent, and the map from a row to its influence.
class Limit {
 public:
  /// ComputeError where there is no solution. The metric must outlive it.
  Limit(TheorySetting setting, const Metric& metric, Equations equations = Equations::corrected);
  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;

  const TheorySetting setting;
  const PopulationError error;
  const SolvedPoint solved;
  const FixedPoint point;
  const Resolvent resolvent;
  const Resolvent::Origin origin;
  const Plane gradient;  ///< of the error
  const InfluenceMap map;
  const LimitMoments moments;
  const double test_error;
  /// The largest relative error among Q0, Q1, Q2, V1, V2 and the moments: the change from a coarser rule, the
  /// want of symmetry, and the effect of rounding. A matrix is measured against its largest entry, and the mean
  /// influence against its size plus the standard deviation.
  const double accuracy;

 private:
  [[nodiscard]] double measure_accuracy(Equations equations) const;
};

}  // namespace ermine
