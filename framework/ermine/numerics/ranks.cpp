#include <ermine/numerics/ranks.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {

std::vector<Index> evenly_ranked(const Vector& values, Index count) {
  std::vector<Index> order = ascending_order(in(values));
  const Index total = std::ssize(order);
  if (total <= count) return order;
  std::vector<Index> places;
  for (Index k = 0; k < count; ++k) places.push_back(order[(2 * k + 1) * total / (2 * count)]);
  return places;
}

Vector normal_scores(const Vector& values) {
  const std::vector<Index> order = ascending_order(in(values));
  const Index total = std::ssize(order);
  Vector scores = Vector::Zero(values.size());
  for (Index first = 0, end = 0; first < total; first = end) {
    while (end < total && values[order[end]] == values[order[first]]) ++end;
    const double score = normal_quantile(static_cast<double>(first + end) / static_cast<double>(2 * total));
    for (Index k = first; k < end; ++k) scores[order[k]] = score;
  }
  return scores;
}

double robust_scale(const Vector& distances) {
  constexpr double normal_median = 0.6744897501960817;  // of |Z|
  // If more than half are 0 or nearly so, the median says nothing. The ninth decile of normal distances is 2.4
  // times their median, so this floor binds only then.
  constexpr double floor_from_decile = 0.1;
  std::vector<double> sorted = to_std(distances);
  std::erase_if(sorted, [](double distance) { return !std::isfinite(distance); });
  if (sorted.empty()) return 0;
  const auto decile = sorted.begin() + (std::ssize(sorted) - 1) * 9 / 10;
  std::nth_element(sorted.begin(), decile, sorted.end());
  const double scale = std::max(median(sorted) / normal_median, floor_from_decile * *decile);
  if (scale > 0) return scale;
  std::erase(sorted, 0);
  return median(sorted);
}

double robust_spread(const Vector& values) {
  std::vector<double> known = to_std(values);
  // Of an even number there are two middle values, and neither may be preferred.
  const double middle = (median(known) - median(to_std(-values))) / 2;
  return robust_scale((values.array() - middle).abs());
}

}  // namespace ermine
