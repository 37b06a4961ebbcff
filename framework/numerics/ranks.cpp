#include <boost/math/distributions/normal.hpp>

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

double normal_quantile(double p) { return quantile(boost::math::normal(), p); }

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

}  // namespace ermine
