#include <algorithm>

#include <ermine/theory/limit.hpp>

namespace ermine {

Limit::Limit(TheorySetting given, const Metric& metric, Equations equations)
    : setting(std::move(given)),
      error(metric, *setting.loss, setting.population),
      solved(solve_fixed_point(setting)),
      point(solved.fine.point()),
      resolvent(setting, solved.fine, equations),
      origin(resolvent.origin()),
      gradient(error_gradient(error, point)),
      map(influence_map(origin, point, setting.lambda, gradient)),
      moments(limit_moments(setting, solved.fine, map)),
      test_error(error({point.m, point.s})),
      accuracy(measure_accuracy(equations)) {}

double Limit::measure_accuracy(Equations equations) const {
  const FixedPoint& other = solved.coarse.point();
  const Resolvent rougher(setting, solved.coarse, equations);
  const Resolvent::Origin there = rougher.origin();
  // The differences of the error carry its rounding, divided by their step.
  constexpr int difference_gain = 200;  // about the step's reciprocal, 100, times the weights' total size
  const double noise = difference_gain * epsilon * std::abs(test_error) / std::min(point.s, 1.0);
  const LimitMoments others =
      limit_moments(setting, solved.coarse,
                    influence_map(there, other, setting.lambda, {gradient[0] + noise, gradient[1] + noise}));

  constexpr double best_accuracy = 1e-13;  // rounding allows no better claim, even if both solutions agree
  double worst = std::max(best_accuracy, setting.tail_share(setting.has_slope_moment(4) ? 4 : 2));
  const auto compare = [&](double difference, double size) {
    if (size > 0) worst = std::max(worst, std::abs(difference) / size);
  };
  compare(std::hypot(other.m - point.m, other.s - point.s), std::hypot(point.m, point.s));
  for (const auto& [own, rough] : {std::pair{&origin.first, &there.first}, {&origin.second, &there.second}}) {
    const Eigen::Matrix2d q = resolvent.in_w_beta(own->q);
    compare((q - rougher.in_w_beta(rough->q)).cwiseAbs().maxCoeff(), q.cwiseAbs().maxCoeff());
    if (equations == Equations::corrected) compare(q(0, 1) - q(1, 0), q.cwiseAbs().maxCoeff());
    compare(own->v - rough->v, own->v);
  }
  const double size =
      std::abs(moments.influence_mean) + (std::isnan(moments.influence_sd) ? 0 : moments.influence_sd);
  compare(moments.influence_mean - others.influence_mean, size);
  if (!std::isnan(moments.influence_sd)) compare(moments.influence_sd - others.influence_sd, size);
  compare(moments.dfbeta_mean - others.dfbeta_mean, moments.dfbeta_mean);
  return worst;
}

}  // namespace ermine
