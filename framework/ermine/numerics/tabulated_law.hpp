#pragma once

#include <vector>

#include <ermine/base/array.hpp>

namespace ermine {

/// A law by its distribution function at increasing points, linear between them. A point mass is a repeated
/// point.
struct TabulatedLaw {
  std::vector<double> x;
  std::vector<double> cdf;
  double accuracy = 0;  ///< of the distribution function

  [[nodiscard]] bool empty() const { return x.empty(); }
  /// P(X <= value)
  [[nodiscard]] double at(double value) const;
  /// The same by a monotone cubic, whose slope has no steps: for drawing densities.
  [[nodiscard]] double smoothly_at(double value) const;
  [[nodiscard]] double quantile(double share) const;
  /// The mean density between the neighbours of x[k]; undefined at a point mass.
  [[nodiscard]] double density(Index k) const;
};

struct Distances {
  double kolmogorov;   ///< the largest gap between the distribution functions
  double wasserstein;  ///< the area between them
};

/// `sorted` is an increasing sample.
Distances distances(const TabulatedLaw& law, In sorted);

/// The defined values, in increasing order.
std::vector<double> sorted_values(In values);

}  // namespace ermine
