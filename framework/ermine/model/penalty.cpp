#include <algorithm>
#include <cmath>

#include <ermine/model/penalty.hpp>

namespace ermine {

void Penalty::prox_derivative(In w, double step, In direction, Out result) const {
  const auto largest = [](In values) {
    double size = 1e-300;  // not 0, as it is divided by
    for (const double value : values) size = std::max(size, std::abs(value));
    return size;
  };
  // Where the terms are separate, each coefficient moves in proportion to its own size.
  const bool apart = separable();
  // Short, so that the difference seldom crosses a kink of the prox, yet long enough to keep about eight
  // digits.
  constexpr double relative_step = 1e-7;
  const double common = relative_step * largest(w) / largest(direction);
  const auto length = [&](std::size_t j) {
    return apart && w[j] != 0 && direction[j] != 0 ? relative_step * std::abs(w[j] / direction[j]) : common;
  };
  std::vector<double> moved(w.size());
  std::vector<double> below(w.size());
  for (const double side : {1.0, -1.0}) {
    for (std::size_t j = 0; j < w.size(); ++j) moved[j] = w[j] + side * length(j) * direction[j];
    prox(moved, step, side > 0 ? result : Out(below));
  }
  // Where the prox only shifts w, rounding must not pass for curvature, or a flat direction would be missed.
  const double largest_move = largest(direction);
  for (std::size_t j = 0; j < w.size(); ++j) {
    result[j] = (result[j] - below[j]) / (2 * length(j));
    constexpr double rounding_gain = 4e7;  // four roundings, divided by the relative step
    const double rounding = rounding_gain * epsilon * (apart ? std::abs(direction[j]) : largest_move);
    if (std::abs(result[j] - direction[j]) < rounding) result[j] = direction[j];
  }
}

double ElasticPenalty::value(In w) const {
  double sum = 0;
  for (const double entry : w) sum += weights_.l1 * std::abs(entry) + weights_.l2 * entry * entry / 2;
  return sum;
}

void ElasticPenalty::prox(In w, double step, Out result) const {
  const double threshold = step * weights_.l1;
  const double shrinkage = 1 / (1 + step * weights_.l2);
  for (std::size_t j = 0; j < w.size(); ++j) {
    result[j] = (w[j] - std::clamp(w[j], -threshold, threshold)) * shrinkage;
  }
}

std::unique_ptr<Penalty> ElasticPenalty::scaled(double factor) const {
  return std::make_unique<ElasticPenalty>(ElasticWeights{factor * weights_.l1, factor * weights_.l2});
}

}  // namespace ermine
