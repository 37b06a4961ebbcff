#include <algorithm>
#include <cmath>

#include <ermine/numerics/tabulated_law.hpp>

namespace ermine {
namespace {

/// `to` at `value`, linear between the points of `from` around `after`.
double between(const std::vector<double>& from, const std::vector<double>& to, Index after, double value) {
  const double share = (value - from[after - 1]) / (from[after] - from[after - 1]);
  return to[after - 1] + share * (to[after] - to[after - 1]);
}

}  // namespace

double TabulatedLaw::at(double value) const {
  const Index after = std::upper_bound(x.begin(), x.end(), value) - x.begin();
  if (after == 0 || after == std::ssize(x)) return after == 0 ? 0 : 1;
  return between(x, cdf, after, value);
}

double TabulatedLaw::smoothly_at(double value) const {
  const Index after = std::upper_bound(x.begin(), x.end(), value) - x.begin();
  if (after == 0 || after == std::ssize(x)) return at(value);
  const double width = x[after] - x[after - 1];
  const double own = (cdf[after] - cdf[after - 1]) / width;
  // At each end, the weighted geometric mean with the next cell's slope, which suits exponential tails.
  const auto slope_towards = [&](Index k) {
    if (k < 1 || k >= std::ssize(x) || x[k] == x[k - 1] || own == 0) return own;
    const double other = (cdf[k] - cdf[k - 1]) / (x[k] - x[k - 1]);
    // A cubic stays monotone if its end slopes are at most three times its mean slope (Fritsch and Carlson).
    constexpr double steepest_end = 3.0;
    return own * std::min(steepest_end, std::pow(other / own, width / (width + x[k] - x[k - 1])));
  };
  const double t = (value - x[after - 1]) / width;
  return at(value) + width * t * (1 - t) *
                         ((1 - t) * (slope_towards(after - 1) - own) - t * (slope_towards(after + 1) - own));
}

double TabulatedLaw::quantile(double share) const {
  const Index after = std::lower_bound(cdf.begin(), cdf.end(), share) - cdf.begin();
  if (after == 0 || after == std::ssize(x)) return after == 0 ? x.front() : x.back();
  return between(cdf, x, after, share);
}

double TabulatedLaw::density(Index k) const {
  const Index before = std::max<Index>(k - 1, 0);
  const Index after = std::min(k + 1, std::ssize(x) - 1);
  if ((before < k && x[before] == x[k]) || (after > k && x[after] == x[k])) return undefined;
  return (cdf[after] - cdf[before]) / (x[after] - x[before]);
}

std::vector<double> sorted_values(In values) {
  std::vector<double> sorted;
  std::copy_if(values.begin(), values.end(), std::back_inserter(sorted),
               [](double v) { return std::isfinite(v); });
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

Distances distances(const TabulatedLaw& law, In sorted) {
  std::vector<double> points;
  std::merge(law.x.begin(), law.x.end(), sorted.begin(), sorted.end(), std::back_inserter(points));
  Distances result{0, 0};
  std::size_t passed = 0;
  for (std::size_t k = 1; k < points.size(); ++k) {
    if (points[k] == points[k - 1]) continue;
    while (passed < sorted.size() && sorted[passed] <= points[k - 1]) ++passed;
    // Between two points the sample's function is flat and the law's is linear.
    const double level = static_cast<double>(passed) / static_cast<double>(sorted.size());
    const double left = law.at(points[k - 1]) - level;
    const double right = law.at(std::nextafter(points[k], -infinity)) - level;
    const double sum = std::abs(left) + std::abs(right);
    result.kolmogorov = std::max({result.kolmogorov, std::abs(left), std::abs(right)});
    result.wasserstein +=
        (points[k] - points[k - 1]) * (left * right >= 0 ? sum : (left * left + right * right) / sum) / 2;
  }
  return result;
}

}  // namespace ermine
