#include <algorithm>
#include <array>

#include <ermine/model/population_error.hpp>

namespace ermine {
namespace {

// The Gauss-Kronrod error estimate is that of the Gauss rule; the Kronrod value is good to rounding by then.
constexpr double error_tolerance = 1e-9;
constexpr int error_order = 12;  // points in a panel, for sigma and for the label
/// Wider than `normal_reach`, as an exponential response shifts the integrand's peak.
constexpr double error_reach = 12;

/// E function(g) for a standard normal g. The function fills an array.
double normal_mean(const Integrands& function, std::vector<double> kinks, double reach = error_reach) {
  constexpr int tail_start = 5;  // in standard deviations; the bulk and the tails get panels of their own
  kinks.insert(kinks.end(), {-tail_start, 0, tail_start});
  const auto weighted = [&](In points, Out values) {
    function(points, values);
    for (std::size_t k = 0; k < points.size(); ++k) values[k] *= normal_density(points[k]);
  };
  return integrate(weighted, 1, panel_edges(-reach, reach, kinks), error_tolerance).values[0];
}

Integrands one_by_one(const std::function<double(double)>& function) {
  return [function](In points, Out values) {
    std::transform(points.begin(), points.end(), values.begin(), function);
  };
}

}  // namespace

bool depends_on_residual(const std::function<void(In, In, Out)>& function) {
  // Arbitrary probes of both signs and several sizes. They are binary fractions, so each y - z is exact.
  const std::array<double, 6> z{0.3125, -1.75, 4.5, -0.0625, 37.25, -21.5};
  const std::array<double, 6> y{0.25, 0.625, 1.125, -2.375, -3.5, 8.75};
  const std::array<double, 6> zeros{};
  std::array<double, 6> residual{};
  std::array<double, 6> plain{};
  std::array<double, 6> shifted{};
  std::transform(y.begin(), y.end(), z.begin(), residual.begin(), std::minus());
  function(z, y, plain);
  function(zeros, residual, shifted);
  constexpr double relative_rounding = 1e-10;  // generous, for a plugin's own arithmetic
  return std::equal(plain.begin(), plain.end(), shifted.begin(),
                    [](double a, double b) { return std::abs(a - b) <= relative_rounding * std::abs(a); });
}

PopulationError::PopulationError(const Metric& metric, const Loss& loss, const Population& population)
    : metric_(metric),
      loss_(loss),
      population_(population),
      of_residual_(depends_on_residual([&](In z, In y, Out result) { metric.error(loss, z, y, result); })) {
  if (const Distribution* noise = population.law->additive_noise()) {
    const auto size_at = [&](double y) { return pointwise_error(0, y) + pointwise_error(0, -y); };
    constexpr double twice_as_far = 2e12;
    constexpr double far_label = 1e12;  // far beyond any metric's own scale
    const double growth =
        std::log2(size_at(twice_as_far) / size_at(far_label));  // the error grows as |y|^growth
    // The mean error is infinite if the growth reaches the tail index, and equality must count despite
    // rounding.
    constexpr double growth_tolerance = 1e-3;
    excess_ = growth > noise->tail_index - growth_tolerance;
  }
}

bool PopulationError::exists() const {
  return !population_.law->exponential() || population_.scale.parts.empty();
}

bool PopulationError::has_closed_form() const {
  return metric_.closed_form(loss_, population_, {0.5, 0.5, 0}).has_value();
}

double PopulationError::operator()(const Overlap& overlap) const {
  const auto formula = metric_.closed_form(loss_, population_, overlap);
  return formula ? *formula : by_quadrature(overlap);
}

double PopulationError::by_quadrature(const Overlap& overlap) const {
  const bool additive = of_residual_ && population_.law->additive_noise() != nullptr;
  double sum = 0;
  for (const Atom& sigma : population_.scale.rule(error_order)) {
    sum += sigma.weight * (additive ? over_noise(overlap, sigma.value) : over_signal(overlap, sigma.value));
  }
  return sum;
}

double PopulationError::pointwise_error(double z, double y) const {
  double error = 0;
  metric_.error(loss_, {&z, 1}, {&y, 1}, {&error, 1});
  return error;
}

double PopulationError::over_prediction(double centre, double spread, double y, double baseline) const {
  if (spread == 0) return pointwise_error(centre, y) - baseline;
  std::vector<double> kinks = metric_.kinks(loss_, y);
  for (double& kink : kinks) kink = (kink - centre) / spread;
  std::vector<double> z;
  std::vector<double> labels;
  const auto error = [&](In points, Out values) {
    z.resize(points.size());
    labels.assign(points.size(), y);
    for (std::size_t k = 0; k < points.size(); ++k) z[k] = centre + spread * points[k];
    metric_.error(loss_, z, labels, values);
  };
  constexpr double farthest_reach = 37.0;  // a little further, the normal density underflows
  const double reach =
      population_.law->exponential() ? std::min(farthest_reach, error_reach + 2 * spread) : error_reach;
  return normal_mean(error, kinks, reach) - baseline;
}

// Less the signal, the prediction is Gaussian and the label is the noise.
double PopulationError::over_noise(const Overlap& overlap, double sigma) const {
  const Distribution& noise = *population_.law->additive_noise();
  const double spread = sigma * std::hypot(population_.signal - overlap.m, overlap.s);
  const auto given_noise = [&](double y) {
    // Far out, the excess is the difference of two huge numbers; by then it no longer changes with y.
    constexpr double far_out = 1e6;  // in spreads; the difference still has about ten digits
    if (excess_) y = std::clamp(y, -far_out * (1 + spread), far_out * (1 + spread));
    return over_prediction(overlap.offset, spread, y, excess_ ? pointwise_error(0, y) : 0);
  };
  double sum = 0;
  for (const Atom& point : noise.points) sum += point.weight * given_noise(point.value);
  for (const Distribution::Part& part : noise.parts) {
    sum +=
        part.weight * normal_mean(one_by_one([&](double g) { return given_noise(part.from_normal(g)); }), {});
  }
  return sum;
}

double PopulationError::over_signal(const Overlap& overlap, double sigma) const {
  const double signal_sd = sigma * population_.signal;
  const auto given_signal = [&](double g2) {
    double sum = 0;
    for (const Atom& y : population_.law->atoms(signal_sd * g2, error_order)) {
      const double baseline = excess_ ? pointwise_error(signal_sd * g2, y.value) : 0;
      sum += y.weight *
             over_prediction(overlap.offset + sigma * overlap.m * g2, sigma * overlap.s, y.value, baseline);
    }
    return sum;
  };
  std::vector<double> kinks = population_.law->jumps();
  for (double& kink : kinks) kink /= signal_sd;
  // Around where the mean prediction crosses zero, on the scale of its spread, which may be tiny.
  constexpr int crossing_reach = 6;  // in spreads; beyond it, the prediction's sign is all but certain
  for (const double spreads : {-crossing_reach, 0, crossing_reach}) {
    kinks.push_back((spreads * overlap.s - overlap.offset / sigma) / overlap.m);
  }
  return normal_mean(one_by_one(given_signal), kinks);
}

}  // namespace ermine
