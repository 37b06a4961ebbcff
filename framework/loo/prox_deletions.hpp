#pragma once

#include <ermine/loo/deleted_gradients.hpp>

namespace ermine {

/// Deletions under any penalty, from its prox alone. With w = prox(u) at any step t, a minimum is a root of
///
///     N(u) = gradient(w) + (u - w) / t,
///
/// whose Jacobian is H J + (I - J) / t. Every deletion steps with the full fit's Jacobian, and Anderson's
/// method learns what its own lacks: the deleted row, and the coefficients that leave, enter or regroup. A
/// block's gradients are two matrix products.
class ProxDeletions {
 public:
  /// `local` is LocalModel::from_jacobian at the job's fit.
  ProxDeletions(const DeletionJob& job, const LocalModel& local);

  /// Gives the rows that did not converge.
  [[nodiscard]] std::vector<Index> solve(const std::vector<Index>& rows) const;

 private:
  /// From values of N to Newton steps in u.
  [[nodiscard]] Matrix steps_for(const Matrix& residuals) const;

  const DeletionJob& job_;
  const LocalModel& local_;
  double step_;  ///< t
  DeletedGradients gradients_;
  Matrix free_;    ///< V: the directions in which w is free, scaled so that V V' inverts the Hessian on them
  Matrix lifted_;  ///< (I - t H) V
};

}  // namespace ermine
