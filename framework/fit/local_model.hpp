#pragma once

#include <ermine/fit/problem.hpp>
#include <ermine/numerics/factor.hpp>

namespace ermine {

/// The summed objective to second order at w, with its Hessian M = X' diag(c) X + ridge I factorised as R'R.
/// In the whitened coordinates v = R (w' - w), M is the identity and row j is b_j = R^-T x_j.
struct LocalModel {
  Vector z;
  Vector slopes;      ///< g: each row's weight times l'
  Vector curvatures;  ///< c: each row's weight times l''
  double ridge;
  Factor factor;
  Matrix whitened;  ///< the rows b_j
  Vector reach;     ///< |b_j|^2 = x_j' M^-1 x_j

  [[nodiscard]] Vector leverage() const { return curvatures.cwiseProduct(reach); }

  /// Nothing if M is singular. `gram` is weighted_gram(x, c), if that is at hand.
  static std::optional<LocalModel> at(const Problem& problem, const Vector& z, double ridge, Matrix gram = {});
};

}  // namespace ermine
