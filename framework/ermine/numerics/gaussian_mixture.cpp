#include <algorithm>
#include <bit>

#include <ermine/base/vector_math.hpp>
#include <ermine/numerics/gaussian_mixture.hpp>
#include <ermine/numerics/quadrature.hpp>

namespace ermine {
namespace {

ERMINE_VECTORISED double mixture_cdf(double x, In weights, In means, In precisions) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const double score = (x - means[k]) * precisions[k];
    // Abramowitz and Stegun 26.2.17: within 8e-8, far below any table's tolerance, and three times quicker than
    // erfc.
    const double t = 1 / (1 + 0.2316419 * std::abs(score));
    const double tail =
        normal_density(score) * t *
        (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
    sum += weights[k] * (score > 0 ? 1 - tail : tail);
  }
  return sum;
}

}  // namespace

void GaussianMixture::add(double weight, double mean, double variance) {
  // Far below any table's tolerance, even summed over many components.
  constexpr double least_added_weight = 1e-13;
  if (!(weight > least_added_weight)) return;
  const double offset = mean - spike_;
  if (variance == 0) {
    point_masses_[mean] += weight;
    return;
  }

  // Components that are alike are merged into one with the same weight, mean and variance. They are alike if
  // their widths share a size class and their means share a cell. A size class keeps the exponent and the
  // leading bits of the width. Light components hardly affect the result, so their classes and cells are
  // coarser.
  //
  // A width is the standard deviation plus a part of the distance from the spike, which bounds the number of
  // cells.
  constexpr int most_widths_from_spike = 100;
  const double width = std::sqrt(variance) + std::abs(offset) / most_widths_from_spike;
  constexpr double light_weight = 1e-7;
  const bool heavy = weight > light_weight;
  constexpr int dropped_if_heavy = 50;  // of a double's 52; so there are four classes for each doubling
  constexpr int dropped_if_light = 52;  // one class for each doubling
  const unsigned dropped_bits = heavy ? dropped_if_heavy : dropped_if_light;
  const std::uint64_t size_class = std::bit_cast<std::uint64_t>(width) >> dropped_bits << dropped_bits;
  constexpr int cells_per_width_if_heavy = 3;
  constexpr double cells_per_width_if_light = 0.5;
  const double place = std::floor(offset / std::bit_cast<double>(size_class) *
                                  (heavy ? cells_per_width_if_heavy : cells_per_width_if_light));
  constexpr int place_shift = 4096;  // makes every place positive; the key holds it in the dropped bits
  Sums& sums = merged_[size_class + static_cast<std::uint64_t>(place + place_shift) * 2 + (heavy ? 1 : 0)];
  sums.weight += weight;
  sums.first += weight * offset;
  sums.second += weight * (offset * offset + variance);
}

void GaussianMixture::finish() {
  double total = 0;
  for (const auto& [key, sums] : merged_) total += sums.weight;
  for (const auto& [x, weight] : point_masses_) total += weight;
  for (auto& [x, weight] : point_masses_) weight /= total;
  for (const auto& [key, sums] : merged_) {
    constexpr double least_kept_share = 1e-10;  // too light to show in a table
    if (sums.weight < least_kept_share * total) continue;
    const double offset = sums.first / sums.weight;
    constexpr double variance_rounding = 1e-14;  // the subtraction below leaves this much of the squared mean
    constexpr double least_variance = 1e-300;    // keeps the precision finite
    const double variance = std::max(sums.second / sums.weight - square(offset),
                                     variance_rounding * square(offset) + least_variance);
    weights_.push_back(sums.weight / total);
    means_.push_back(offset);
    precisions_.push_back(1 / std::sqrt(variance));
  }
}

double GaussianMixture::cdf(double x, bool strictly) const {
  double sum = mixture_cdf(x - spike_, weights_, means_, precisions_);
  for (const auto& [place, weight] : point_masses_) sum += place < x || (place == x && !strictly) ? weight : 0;
  return std::min(sum, 1.0);
}

// The spike, the larger point masses, and points whose distances from the spike shrink geometrically from the
// far tails inwards.
std::vector<double> GaussianMixture::starting_grid() const {
  double low = 0;
  double high = 0;
  for (std::size_t k = 0; k < weights_.size(); ++k) {
    constexpr double tail_mass = 1e-9;  // the grid ends where a component has about this much left
    const double reach = std::sqrt(std::max(0.0, 2 * std::log(weights_[k] / tail_mass))) / precisions_[k];
    low = std::min(low, means_[k] - reach);
    high = std::max(high, means_[k] + reach);
  }
  std::vector<double> grid{spike_};
  for (const auto& [place, weight] : point_masses_) {
    low = std::min(low, place - spike_);
    high = std::max(high, place - spike_);
    constexpr double large_point_mass = 1e-3;  // gets a grid point at once; refinement finds the smaller ones
    if (weight > large_point_mass) grid.push_back(place);
  }
  for (const double end : {low, high}) {
    constexpr int points_per_side = 16;  // down to about a hundredth of the range
    constexpr double distance_ratio = 0.75;
    for (int k = 0; k < points_per_side; ++k) grid.push_back(spike_ + end * std::pow(distance_ratio, k));
  }
  return panel_edges(spike_ + low, spike_ + high, grid);
}

TabulatedLaw GaussianMixture::tabulate(double tolerance) const {
  return tabulate_cdf([&](double x, bool strictly) { return cdf(x, strictly); }, starting_grid(), tolerance);
}

TabulatedLaw GaussianMixture::tabulate_square(double tolerance) const {
  std::vector<double> grid = starting_grid();
  for (double& x : grid) x = square(x - spike_);
  const auto of_square = [&](double x, bool strictly) {
    const double root = std::sqrt(x);  // of a rounded square, this is the number itself
    return std::max(0.0, cdf(spike_ + root, strictly) - cdf(spike_ - root, !strictly));
  };
  return tabulate_cdf(of_square, panel_edges(0, *std::max_element(grid.begin(), grid.end()), grid), tolerance);
}

}  // namespace ermine
