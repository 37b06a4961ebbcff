#pragma once

#include <ermine/fit/problem.hpp>

namespace ermine {

/// Ridge regression at every strength from one eigendecomposition. With the centred X = U S V' and P = U S, the
/// hat matrix is P (S^2 + mu)^-1 P', plus 1 / n for an intercept. A strength then costs O(n d).
class RidgeSpectrum {
 public:
  /// Nothing unless the loss is quadratic, the penalty is ridge and the weights are equal.
  static std::optional<RidgeSpectrum> of(const Problem& problem);

  /// Whether the eigenvalues' rounding leaves eight digits at this lambda.
  [[nodiscard]] bool resolves(double lambda) const { return ridge_of(lambda) > 1e-8 * values_.maxCoeff(); }

  struct Smoothed {
    Vector z;
    Vector reach;  ///< as in LocalModel
  };
  [[nodiscard]] Smoothed at(double lambda) const;

 private:
  RidgeSpectrum() = default;
  /// mu
  [[nodiscard]] double ridge_of(double lambda) const { return lambda * total_weight_ / curvature_; }

  double total_weight_ = 0;
  double curvature_ = 0;   ///< of each row, with its weight
  double mean_share_ = 0;  ///< 1 / n with an intercept, and else 0
  double constant_ = 0;    ///< the best constant prediction
  Matrix components_;      ///< P
  Vector values_;          ///< S^2
  Vector projected_;       ///< P' times the predictions at which each row's loss is least
};

}  // namespace ermine
