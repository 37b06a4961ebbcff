#pragma once

#include <ermine/deletion/deletion_model.hpp>

namespace ermine {

/// Estimates the error of one-step deletions in O(d^2) each, for data too tall for a sweep over all rows.
///
/// The error is B'u, and |B'u|^2 <= sum_j u_j^2 / c_j. With k_j the relative slope of row j's curvature,
/// |u_j| <= c_j k_j (b_j.v)^2 / 2 and |b_j.v| <= |b_j| |v|. So the error is at most |v| sqrt(v'Qv), for one
/// matrix Q = sum_j c_j (k_j |b_j| / 2)^2 b_j b_j'. That is tight only when the deletion moves one row alone.
class OneStepBound {
 public:
  explicit OneStepBound(const DeletionModel& model);

  /// The relative error of each of `starts`, the one-step estimates of these rows.
  [[nodiscard]] Vector relative_errors(const std::vector<Index>& rows, const Matrix& starts) const;

 private:
  const DeletionModel& model_;
  Matrix form_;           ///< Q
  ChangeSize stretch_;    ///< the root mean square size of R^-1 v for a unit v
  double penalty_share_;  ///< the largest eigenvalue that Z can have
};

}  // namespace ermine
