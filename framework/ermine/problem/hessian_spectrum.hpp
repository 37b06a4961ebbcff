#pragma once

#include <ermine/numerics/factor.hpp>
#include <ermine/problem/problem.hpp>

namespace ermine {

/// H = X' diag(l'') X / n + lambda I at a fit with no intercept, worked on whichever side of X is smaller.
class HessianSpectrum {
 public:
  HessianSpectrum(const Problem& problem, const Vector& z);

  /// All d of them, increasing.
  [[nodiscard]] const Vector& eigenvalues() const { return eigenvalues_; }
  /// H^-1 right
  [[nodiscard]] Vector solve(const Vector& right) const;

 private:
  double lambda_;
  Matrix root_;  ///< S with H = S'S + lambda I, if S is wide; else empty
  std::optional<Factor> factor_;
  Vector eigenvalues_;
};

}  // namespace ermine
