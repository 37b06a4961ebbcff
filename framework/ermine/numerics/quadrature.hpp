#pragma once

#include <functional>
#include <vector>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

/// A point of a quadrature rule, or of a discrete law.
struct Atom {
  double value;
  double weight;
};

/// Gaussian integrals stop at this many standard deviations, which leaves out a mass of 2e-17.
inline constexpr double normal_reach = 8.5;

/// The Gauss-Legendre rule on [0, 1], for 1 to 64 points.
ERMINE_API const std::vector<Atom>& legendre_rule(int points);

/// The Gauss rule of a probability law, from the recurrence of its orthonormal polynomials (Golub and Welsch).
ERMINE_API std::vector<Atom> gauss_rule(std::vector<double> diagonal, std::vector<double> off_diagonal);

/// `low`, `high` and those of `inner` that lie between them, in order and without repeats.
ERMINE_API std::vector<double> panel_edges(double low, double high, std::vector<double> inner);

/// Fills values[k * outputs + j] with the j-th integrand at points[k].
using Integrands = std::function<void(In points, Out values)>;

struct Integral {
  std::vector<double> values;
  std::vector<double> edges;  ///< of the panels that it ended with
};

/// Adaptive 21-point Gauss-Kronrod quadrature of several functions at once. It halves the worst panel until
/// each error is below `tolerance` times the integral of that function's size. Put an edge on every kink.
ERMINE_API Integral integrate(const Integrands& functions, Index outputs, const std::vector<double>& edges,
                              double tolerance);

}  // namespace ermine
