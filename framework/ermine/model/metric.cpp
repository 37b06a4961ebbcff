#include <array>

#include <ermine/model/metric.hpp>

namespace ermine {

bool has_identity_response(const Loss& loss) {
  // Arbitrary probes, of both signs and several sizes.
  const std::array<double, 3> z{-7.3, 0.4, 11.9};
  std::array<double, 3> mean{};
  loss.response(z, mean);
  return mean == z;
}

std::optional<double> mean_squared_residual(const Population& population, const Overlap& overlap) {
  const Distribution* noise = population.law->additive_noise();
  if (noise == nullptr) return std::nullopt;
  const double distance = square(population.signal - overlap.m) + square(overlap.s);
  return population.scale.mean_square * distance + square(overlap.offset) +
         (std::isfinite(noise->mean_square) ? noise->mean_square : 0);
}

}  // namespace ermine
