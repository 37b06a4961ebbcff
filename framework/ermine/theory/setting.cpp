#include <array>

#include <fmt/format.h>

#include <ermine/numerics/roots.hpp>
#include <ermine/theory/setting.hpp>

namespace ermine {

double TheorySetting::tail_share(double power) const {
  const Distribution* noise = population.law->additive_noise();
  if (noise == nullptr || std::isinf(noise->tail_index)) return 0;
  // The slope grows as |y|^growth. Doubling a label far beyond any loss's own scale shows that power.
  constexpr double far_label = 1e12;
  constexpr double twice_as_far = 2e12;
  const std::array<double, 4> y{far_label, -far_label, twice_as_far, -twice_as_far};
  std::array<double, 4> slope{};
  loss->slope(std::array<double, 4>{}, y, slope);
  const double growth =
      std::log2((std::abs(slope[2]) + std::abs(slope[3])) / (std::abs(slope[0]) + std::abs(slope[1])));
  constexpr double least_growth = 1e-3;  // below this, the slope counts as bounded
  if (!(growth > least_growth)) return 0;
  const double farthest = std::min(largest_noise, std::pow(normal_cdf(-noise_reach), -1 / noise->tail_index));
  return std::min(1.0, std::pow(farthest, power * growth - noise->tail_index));
}

double separation_threshold(const Population& population) {
  // The mean of function(y g2).
  const auto mean = [&](const std::function<double(double)>& function) {
    double sum = 0;
    constexpr int order = 8;  // points in a panel; the threshold is shown to four digits
    for (const Atom& sigma : population.scale.rule(order)) {
      const auto integrand = [&](In g2, Out values) {
        for (std::size_t k = 0; k < g2.size(); ++k) {
          values[k] = 0;
          for (const Atom& y : population.law->atoms(sigma.value * population.signal * g2[k], order)) {
            values[k] += normal_density(g2[k]) * y.weight * function(y.value * g2[k]);
          }
        }
      };
      constexpr double tolerance = 1e-8;
      sum +=
          sigma.weight * integrate(integrand, 1, {-normal_reach, -1, 0, 1, normal_reach}, tolerance).values[0];
    }
    return sum;
  };
  // E max(0, xi - a)^2 = (1 + a^2) Phi(-a) - a phi(a), whose derivative is 2 (a Phi(-a) - phi(a)).
  const auto slope = [&](double t) {
    return mean([t](double u) { return u * (t * u * normal_cdf(-t * u) - normal_density(t * u)); });
  };
  constexpr double far = 1e3;  // a minimum beyond this means labels that are all but noiseless
  if (slope(far) <= 0 || slope(-far) >= 0) return 0;
  constexpr int root_bits = 30;  // ample, as the value at a minimum is flat in its place
  const double best = find_root(slope, -far, far, root_bits);
  return mean([best](double u) {
    return (1 + square(best * u)) * normal_cdf(-best * u) - best * u * normal_density(best * u);
  });
}

std::string TheorySetting::why_no_solution() const {
  if (!has_slope_moment(2))
    return "the noise's tails give this loss's slope an infinite variance. Use a robust loss";
  if (lambda > 0) return "";
  const std::string remedy = ". Add a ridge penalty, or raise alpha";
  if (alpha <= 1) return "with no penalty, the fit is not unique unless alpha is above 1" + remedy;
  if (loss->traits().decreasing && alpha <= 2)
    return "with no penalty, this loss has no finite fit unless alpha is above 2" + remedy;
  if (loss->traits().labels == Labels::binary) {
    const double threshold = separation_threshold(population);
    if (threshold == 0)
      return "noiseless sign labels are separable at any alpha, so there is no finite fit. Add a ridge penalty";
    if (alpha * threshold <= 1) {
      return fmt::format("the labels are separable, as d / n is not below the threshold {:.4f}{}", threshold,
                         remedy);
    }
  }
  const Distribution* noise = population.law->additive_noise();
  if (noise != nullptr && noise->mean_square == 0 && !loss->traits().decreasing) {
    return "with no noise and no penalty the fit is exact, and no row has any influence. Add noise or a ridge "
           "penalty";
  }
  return "";
}

}  // namespace ermine
