#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <ermine/output/comparison.hpp>

namespace ermine {
namespace {

double sample_quantile(In sorted, double share) {
  return sorted[std::min(sorted.size() - 1,
                         static_cast<std::size_t>(share * static_cast<double>(sorted.size())))];
}

/// All but the far tails.
std::pair<double, double> shown_range(const std::vector<Comparison>& comparisons) {
  constexpr double tail = 0.004;  // cut from each end, so that a few extreme rows do not squeeze the rest
  double low = infinity;
  double high = -infinity;
  for (const Comparison& one : comparisons) {
    const auto quantile = [&](double share) {
      return one.sorted.empty() ? one.law.quantile(share) : sample_quantile(one.sorted, share);
    };
    const double whole = quantile(1 - tail) - quantile(tail);
    constexpr int short_tail = 10;  // a tail shorter than the range over this is shown whole
    low = std::min(low, quantile(tail) - quantile(0) < whole / short_tail ? quantile(0) : quantile(tail));
    high = std::max(high,
                    quantile(1) - quantile(1 - tail) < whole / short_tail ? quantile(1) : quantile(1 - tail));
    if (!one.has_both()) continue;
    constexpr double bulk_start = 0.1;  // the law's bulk is shown even where the sample lies elsewhere
    low = std::min(low, one.law.quantile(bulk_start));
    constexpr double bulk_end = 0.9;
    high = std::max(high, one.law.quantile(bulk_end));
  }
  constexpr double relative_margin = 1e-6;  // keeps the extreme values inside the outer bins
  constexpr double width_of_point = 1e6;    // gives a single value a margin of 1
  const double margin = relative_margin * (high > low ? high - low : width_of_point);
  return {low - margin, high + margin};
}

Series bars_of(const Comparison& one, double low, double width, Index bins) {
  Series bars{Series::Style::bars};
  for (Index k = 0; k < bins; ++k) {
    const double left = low + width * static_cast<double>(k);
    const auto count = std::upper_bound(one.sorted.begin(), one.sorted.end(), left + width) -
                       std::upper_bound(one.sorted.begin(), one.sorted.end(), left);
    bars.x.push_back(left + width / 2);
    bars.y.push_back(static_cast<double>(count) / (width * static_cast<double>(one.sorted.size())));
  }
  return bars;
}

Series curve_of(const Comparison& one, double low, double width, Index bins) {
  Series curve{Series::Style::line};
  constexpr int points_per_bin = 4;  // enough for the curve to look smooth
  for (Index k = 0; k <= points_per_bin * (bins - 1); ++k) {
    const double left = low + width * static_cast<double>(k) / points_per_bin;
    curve.x.push_back(left + width / 2);
    curve.y.push_back((one.law.smoothly_at(left + width) - one.law.smoothly_at(left)) / width);
  }
  return curve;
}

}  // namespace

Figure histogram_figure(const std::string& name, const std::vector<Comparison>& comparisons) {
  const Comparison& first = comparisons.at(0);
  const auto [low, high] = shown_range(comparisons);
  constexpr int bins_without_sample = 200;  // a law alone has no noise, so it can be drawn finely
  // The square-root rule balances detail against noise. The limits keep the bars readable.
  constexpr double bins_per_root = 1.2;
  constexpr int fewest_bins = 8;
  constexpr int most_bins = 90;
  const Index bins = first.sorted.empty()
                         ? bins_without_sample
                         : std::clamp<Index>(std::lround(bins_per_root * std::sqrt(first.sorted.size())),
                                             fewest_bins, most_bins);
  const double width = (high - low) / static_cast<double>(bins);
  Figure figure{name, "", first.quantity, "density"};
  const bool alone = comparisons.size() == 1;
  double peak = 0;
  for (int k = 0; const Comparison& one : comparisons) {
    if (!one.sorted.empty()) {
      figure.series.push_back(bars_of(one, low, width, bins));
      if (alone && !one.law.empty()) figure.series.back().label = "observed";
      if (!alone && one.law.empty()) figure.series.back().label = one.setting;
      figure.series.back().colour = k;
    }
    if (!one.law.empty()) {
      figure.series.push_back(curve_of(one, low, width, bins));
      figure.series.back().label = alone ? one.law_name : one.setting;
      figure.series.back().colour = alone ? 1 : k;
    }

    ++k;
  }
  for (const Series& series : figure.series)
    peak = std::max(peak, *std::max_element(series.y.begin(), series.y.end()));
  // Where one bin holds much of the mass, a linear axis would hide the rest.
  constexpr int tallest_linear_peak = 18;  // times the density of an even spread
  figure.log_y = peak * width * static_cast<double>(bins) > tallest_linear_peak;
  // In the same unit. The logarithmic axis starts at the power of ten below it.
  constexpr double least_shown_density = 0.02;
  figure.least_y = figure.log_y ? std::pow(10, std::floor(std::log10(least_shown_density / (high - low)))) : 0;
  figure.caption = fmt::format(
      "The distribution of {}{}, without its far tails.", first.quantity,
      first.has_both() ? ": bars are observed, and lines are the " + first.law_name + " averaged over a bin"
                       : "");
  return figure;
}

Figure qq_figure(const std::string& name, const std::vector<Comparison>& comparisons) {
  const Comparison& first = comparisons.at(0);
  Figure figure{name, fmt::format("Quantiles of {}, observed against the {}.", first.quantity, first.law_name),
                first.quantity + ", " + first.law_name, first.quantity + ", observed"};
  constexpr int guide_colour = 7;  // a place in the palette of gnuplot.cpp
  Series diagonal{Series::Style::guide, "", guide_colour, {infinity, -infinity}};
  for (int colour = 0; const Comparison& one : comparisons) {
    Series& points = figure.series.emplace_back(
        Series{Series::Style::cloud, comparisons.size() > 1 ? one.setting : "", colour++});
    constexpr int most_points = 400;  // more would only overlap, and enlarge the file
    const std::size_t count = std::min<std::size_t>(one.sorted.size(), most_points);
    for (std::size_t k = 0; k < count; ++k) {
      const double share = (static_cast<double>(k) + 0.5) / static_cast<double>(count);
      points.x.push_back(one.law.quantile(share));
      points.y.push_back(sample_quantile(one.sorted, share));
    }
    diagonal.x = {std::min(diagonal.x[0], points.x.front()), std::max(diagonal.x[1], points.x.back())};
  }
  diagonal.y = diagonal.x;
  figure.series.insert(figure.series.begin(), diagonal);
  return figure;
}

}  // namespace ermine
