#pragma once

#include <ermine/deletion/deletion.hpp>
#include <ermine/deletion/error_scale.hpp>
#include <ermine/problem/local_model.hpp>

namespace ermine {

/// The equations of every deletion, in the whitened coordinates of one LocalModel. Without row i the gradient
/// at v is
///
///     t - g_i b_i + rho_i t0  +  (I - c_i b_i b_i') v  +  sum_{j != i} u_j b_j  +  rho_i Z v.
///
/// t is the gradient with every row, and u_j = weight_j l'(z_j + b_j.v) - g_j - c_j b_j.v is what the quadratic
/// model misses. The mean loses a row, which scales the summed penalty by 1 + rho_i; t0 and Z are the penalty's
/// gradient and Hessian. The last two terms are the remainder; without them, the root is the one-step estimate.
class DeletionModel {
 public:
  DeletionModel(const DeletionJob& job, LocalModel local);

  /// Rows that may be added: number k is then "row" n + k below. The model's ridge must be that of n + 1 rows.
  /// An added row's own loss is kept whole in the linear gradient, and its one step is a prox.
  void offer(const Matrix& x, Vector z, Vector y);

  [[nodiscard]] Eigen::Map<const Vector> own_row(Index i) const {
    return {i < rows_ ? local_.whitened.row(i).data() : offered_.row(i - rows_).data(), problem_.columns()};
  }
  /// The curvature that row i takes away: negative for an added row.
  [[nodiscard]] double own_curvature(Index i) const {
    return i < rows_ ? local_.curvatures[i] : -offered_curvatures_[i - rows_];
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const LocalModel& local() const { return local_; }
  [[nodiscard]] double shift(Index i) const { return i < rows_ ? shifts_[i] : 0; }  ///< rho_i
  [[nodiscard]] bool shifted() const { return !shifts_.isZero(0); }
  /// 1 - leverage
  [[nodiscard]] double gap(Index i) const {
    return i < rows_ ? 1 - local_.curvatures[i] * local_.reach[i]
                     : 1 - own_curvature(i) * own_row(i).squaredNorm();
  }
  /// The median size of the one-step estimates.
  [[nodiscard]] ChangeSize typical_step() const { return typical_step_; }
  [[nodiscard]] ErrorScale error_scale(ChangeSize typical) const { return {w_, typical}; }
  /// The relative error that rounding in the factorisation leaves in this deletion.
  [[nodiscard]] double rounding(Index i) const {
    return gap(i) > 0 ? defects_[i] / gap(i) + overall_defect_ : infinity;
  }

  /// The gradient without its remainder.
  [[nodiscard]] Vector linear_gradient(Index i, const Vector& v) const;
  /// Multiplies by (I - c_i b_i b_i')^-1.
  void precondition(Index i, Vector& v) const;
  [[nodiscard]] Vector one_step(Index i) const;
  /// sqrt(v' (I - c_i b_i b_i') v)
  [[nodiscard]] double model_norm(Index i, const Vector& v) const;
  /// The size of R^-1 v for each row v, to within about a quarter.
  [[nodiscard]] std::vector<ChangeSize> sizes(const MatrixIn& rows) const;
  /// The root of the sum of its squares over an orthonormal basis.
  [[nodiscard]] ChangeSize total_stretch() const;
  /// No v of unit length has a greater size.
  [[nodiscard]] ChangeSize greatest_stretch() const;
  /// Z
  [[nodiscard]] Matrix penalty_hessian() const;

 private:
  void measure_rounding();

  const Problem& problem_;
  const Vector& w_;
  Index rows_;
  LocalModel local_;
  Matrix offered_;
  Vector offered_z_;
  Vector offered_y_;
  Vector offered_slopes_;  ///< after one step, as are the curvatures
  Vector offered_curvatures_;
  Vector shifts_;
  Vector gradient_;          ///< t
  Vector penalty_gradient_;  ///< t0
  Matrix sketch_;            ///< S R^-1, with S a few random rows for the features, and one for the intercept
  Vector defects_;
  double overall_defect_ = 0;
  ChangeSize typical_step_;
};

}  // namespace ermine
