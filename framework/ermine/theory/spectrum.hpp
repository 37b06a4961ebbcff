#pragma once

#include <ermine/numerics/tabulated_law.hpp>
#include <ermine/theory/measure.hpp>

namespace ermine {

/// The limiting spectrum of the Hessian H. With t = sigma^2 c, V(z) = tr (H - z)^-1 / n solves
///     1 / alpha - (lambda - z) V - E[ t V / (1 + t V) ] = 0,     with Im V of the sign of Im z.
class Spectrum {
 public:
  Spectrum(std::vector<Atom> curvature_law, double alpha, double lambda);

  /// On the real line, the limit from above.
  [[nodiscard]] Complex stieltjes(Complex z) const;
  /// By Newton steps from V at a point nearby. Nothing if they do not end on the right branch.
  [[nodiscard]] std::optional<Complex> stieltjes_from(Complex z, Complex start) const;
  [[nodiscard]] double lowest_eigenvalue() const;
  /// The share of eigenvalues that equal lambda.
  [[nodiscard]] double mass_at_lambda() const;

  struct Tabulated {
    TabulatedLaw law;
    std::vector<double> density;  ///< alpha Im V(x + i0) / pi, at the law's points
  };
  [[nodiscard]] Tabulated tabulate() const;

 private:
  /// The share of eigenvalues up to x > lambda, from the primitive of V(z) in closed form.
  [[nodiscard]] double share_below(double x, Complex v) const;

  std::vector<double> values_;
  std::vector<double> weights_;
  double alpha_;
  double lambda_;
  double mean_ = 0;
};

}  // namespace ermine
