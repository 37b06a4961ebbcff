#pragma once

#include <ermine/numerics/linear_system.hpp>
#include <ermine/problem/problem.hpp>

namespace ermine {

/// Ridge regression at every strength mu from one factorisation, Q T Q' with T tridiagonal, which takes half as
/// long as eigenvectors. A strength then costs O(n d). With X centred, and 1 / n added for an intercept:
///
///     tall:  X'X = Q T Q',  P = X Q,  the hat matrix is P (T + mu)^-1 P'
///     wide:  X X' = Q T Q',  P = Q,   the hat matrix is I - mu P (T + mu)^-1 P'
class RidgePath {
 public:
  /// Nothing unless the loss is quadratic, the penalty is ridge and the weights are equal.
  static std::optional<RidgePath> of(const Problem& problem);

  /// Whether T's rounding leaves eight digits at this lambda.
  [[nodiscard]] bool resolves(double lambda) const { return ridge_of(lambda) > 1e-8 * middle_.norm_bound(); }

  struct Smoothed {
    Vector z;
    Vector reach;  ///< as in LocalModel
  };
  [[nodiscard]] Smoothed at(double lambda) const;

 private:
  RidgePath(const Problem& problem, double curvature);
  /// mu
  [[nodiscard]] double ridge_of(double lambda) const { return lambda * total_weight_ / curvature_; }

  bool wide_;
  double total_weight_;
  double curvature_;    ///< of each row, with its weight
  double mean_share_;   ///< 1 / n with an intercept, and else 0
  Vector targets_;      ///< the predictions at which each row's loss is least
  double constant_;     ///< the best constant prediction
  double lift_ = 0;     ///< the eigenvalue that a wide X X' is given along the constant
  Tridiagonal middle_;  ///< T
  Matrix components_;   ///< P'
  Vector projected_;    ///< P' (targets - constant)
};

}  // namespace ermine
