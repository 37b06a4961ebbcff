#pragma once

#include <functional>
#include <vector>

#include <ermine/model/params.hpp>
#include <ermine/numerics/quadrature.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {

/// A law on the line: a mixture of point masses and of increasing functions of a standard normal variable. One
/// description serves both sampling and quadrature, and heavy tails become smooth integrands.
struct ERMINE_API Distribution {
  struct Part {
    double weight;
    std::function<double(double)> from_normal;
  };
  std::vector<Atom> points;
  std::vector<Part> parts;
  double mean_square = 0;        ///< perhaps infinite
  double tail_index = infinity;  ///< E|x|^k is finite exactly when k is below it

  static Distribution constant(double value) { return {{{value, 1}}, {}, value * value}; }

  static Distribution gaussian(double sd);

  /// Turns one standard normal draw into a draw from this law.
  [[nodiscard]] double sample(double normal) const;
  /// A quadrature rule, with `order` points on each panel of each part.
  [[nodiscard]] std::vector<Atom> rule(int order) const;
};

/// Reads an additive noise: none, gaussian, student, cauchy or contaminated.
ERMINE_API Distribution read_noise(Params& noise);

/// Reads the key `scale`: the law of sigma, which multiplies a whole row.
ERMINE_API Distribution read_scale(Params& design);

}  // namespace ermine
