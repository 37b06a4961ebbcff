#pragma once

#include <cstdint>
#include <unordered_map>

#include <ermine/numerics/tabulated_law.hpp>

namespace ermine {

/// A mixture of normal laws and point masses, which may pile up around one point, the spike. Components that
/// are nearly alike are merged as they arrive, keeping their weight, mean and variance.
class GaussianMixture {
 public:
  explicit GaussianMixture(double spike) : spike_(spike) {}

  void add(double weight, double mean, double variance);
  /// Call once, after the last `add`.
  void finish();

  /// P(X <= x), or with `strictly`, P(X < x).
  [[nodiscard]] double cdf(double x, bool strictly = false) const;
  /// On a grid that is refined until straight lines are within `tolerance` of the distribution function.
  [[nodiscard]] TabulatedLaw tabulate(double tolerance) const;
  /// The law of (X - spike)^2.
  [[nodiscard]] TabulatedLaw tabulate_square(double tolerance) const;

 private:
  struct Sums {
    double weight = 0;
    double first = 0;   ///< of weight (mean - spike)
    double second = 0;  ///< of weight ((mean - spike)^2 + variance)
  };
  [[nodiscard]] std::vector<double> starting_grid() const;

  double spike_;
  std::unordered_map<std::uint64_t, Sums> merged_;
  std::unordered_map<double, double> point_masses_;
  std::vector<double> weights_;
  std::vector<double> means_;
  std::vector<double> precisions_;  ///< 1 / sd
};

/// Tabulates any distribution function, halving the cells of `grid` until straight lines are within
/// `tolerance`. `cdf(x, strictly)` is as in GaussianMixture; point masses must be on the grid.
template <class Cdf>
TabulatedLaw tabulate_cdf(const Cdf& cdf, const std::vector<double>& grid, double tolerance) {
  TabulatedLaw law{{}, {}, tolerance};
  const auto push = [&](double x, double value) {
    law.x.push_back(x);
    law.cdf.push_back(std::min(1.0, std::max(value, law.cdf.empty() ? 0 : law.cdf.back())));
  };
  const auto fill = [&](const auto& self, double high, double at_high, int depth) -> void {
    const double middle = (law.x.back() + high) / 2;
    if (depth < 40 && at_high - law.cdf.back() > tolerance && middle > law.x.back() && middle < high) {
      const double value = cdf(middle, false);
      // The midpoint is kept either way, which quarters the error that it shows.
      if (std::abs(2 * value - law.cdf.back() - at_high) > 8 * tolerance || at_high - law.cdf.back() > 0.04) {
        self(self, middle, value, depth + 1);
        return self(self, high, at_high, depth + 1);
      }
      push(middle, value);
    }
    push(high, at_high);
  };
  for (const double x : grid) {
    const double before = cdf(x, true);
    law.empty() ? push(x, before) : fill(fill, x, before, 0);
    if (const double after = cdf(x, false); after > before + 1e-9) push(x, after);
  }
  return law;
}

}  // namespace ermine
