#pragma once

#include <ermine/numerics/factor.hpp>
#include <ermine/problem/problem.hpp>

namespace ermine {

/// The summed objective to second order at w, with its Hessian M = X' diag(c) X + diag(ridge) factorised as
/// R'R. In the whitened coordinates v = R (w' - w), M is the identity and row j is b_j = R^-T x_j.
struct LocalModel {
  Vector z;
  Vector slopes;      ///< g: each row's weight times l'
  Vector curvatures;  ///< c: each row's weight times l''
  double ridge;       ///< of the first coordinate
  Factor factor;
  Matrix whitened;  ///< the rows b_j
  Vector reach;     ///< |b_j|^2 = x_j' M^-1 x_j

  Matrix directions;  ///< U, for a model from the prox's Jacobian

  [[nodiscard]] Vector leverage() const { return curvatures.cwiseProduct(reach); }

  // Each gives nothing if M is singular.

  /// On the columns `x`, which stand for the problem's. `gram` is weighted_gram(x, c), if that is at hand.
  static std::optional<LocalModel> at(const Problem& problem, const Vector& z, const MatrixIn& x,
                                      const Vector& ridge, Matrix gram = {});
  /// For any penalty, in the directions in which w is free to move: in closed form for an elastic one.
  static std::optional<LocalModel> active(const Problem& problem, const Vector& w, const Vector& z);
  /// The same from the prox's Jacobian J = U L U' at step t: the columns X U, with the ridge (1 / L - 1) / t.
  static std::optional<LocalModel> from_jacobian(const Problem& problem, const Vector& w, const Vector& z);
};

/// y - z + (df / trace) psi, for psi = -l'. On Gaussian rows, these are distributed as the errors on new rows.
inline Vector risk_residuals(const Vector& residuals, const Vector& psi, double df, double trace) {
  return residuals + df / trace * psi;
}

/// The coefficients that are not zero, and the intercept.
std::vector<Index> support_of(const Problem& problem, const Vector& w);

}  // namespace ermine
