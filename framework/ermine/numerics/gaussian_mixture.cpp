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
  if (!(weight > 1e-13)) return;
  const double offset = mean - spike_;
  if (variance == 0) {
    point_masses_[mean] += weight;
    return;
  }
  // Alike means within a third of a width in the mean, and within a quarter in the width. The width is the
  // standard deviation, or a hundredth of the distance from the spike. Light components may be cruder.
  const double width = std::sqrt(variance) + std::abs(offset) / 100;
  const unsigned dropped_bits = weight > 1e-7 ? 50 : 52;
  const std::uint64_t size_class = std::bit_cast<std::uint64_t>(width) >> dropped_bits << dropped_bits;
  const double place = std::floor(offset / std::bit_cast<double>(size_class) * (weight > 1e-7 ? 3 : 0.5));
  Sums& sums = merged_[size_class + static_cast<std::uint64_t>(place + 4096) * 2 + (weight > 1e-7 ? 1 : 0)];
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
    if (sums.weight < 1e-10 * total) continue;
    const double offset = sums.first / sums.weight;
    const double variance =
        std::max(sums.second / sums.weight - square(offset), 1e-14 * square(offset) + 1e-300);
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

// Halving distances from the spike out to the far tails, and the larger point masses.
std::vector<double> GaussianMixture::starting_grid() const {
  double low = 0;
  double high = 0;
  for (std::size_t k = 0; k < weights_.size(); ++k) {
    const double reach = std::sqrt(std::max(0.0, 2 * std::log(weights_[k] / 1e-9))) / precisions_[k];
    low = std::min(low, means_[k] - reach);
    high = std::max(high, means_[k] + reach);
  }
  std::vector<double> grid{spike_};
  for (const auto& [place, weight] : point_masses_) {
    low = std::min(low, place - spike_);
    high = std::max(high, place - spike_);
    if (weight > 1e-3) grid.push_back(place);
  }
  for (const double end : {low, high}) {
    for (int k = 0; k < 16; ++k) grid.push_back(spike_ + end * std::pow(0.75, k));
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
