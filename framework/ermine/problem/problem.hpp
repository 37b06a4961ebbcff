#pragma once

#include <memory>
#include <mutex>

#include <ermine/linalg/coarse_matrix.hpp>
#include <ermine/linalg/row_basis.hpp>
#include <ermine/model/loss.hpp>
#include <ermine/model/penalty.hpp>

namespace ermine {

/// The matrix that the solvers see. With an intercept, its last column is ones and the others are centred.
class Features {
 public:
  Features(Matrix own, bool intercept);
  /// Uses the caller's rows without a copy; they must outlive it. `rms` is that of each column.
  Features(const Eigen::Map<const Matrix>& borrowed, Vector rms, bool intercept = false);

  [[nodiscard]] const Eigen::Map<const Matrix>& x() const { return x_; }
  [[nodiscard]] bool intercept() const { return intercept_; }
  /// Each column's root mean square, or 1 if it is zero: the standardised unit.
  [[nodiscard]] const Vector& rms() const { return rms_; }

  /// Whether there are so many more columns than rows that `narrow` pays.
  [[nodiscard]] bool wide() const { return 4 * x_.cols() > 5 * (x_.rows() + 1); }

  /// The same rows in an orthonormal basis of their span. A ridge fit lies in that span and has the same length
  /// there, so wide problems need no d x d matrix and no code of their own.
  struct Narrow {
    RowBasis basis;
    std::shared_ptr<const Features> features;

    [[nodiscard]] Vector project(const Vector& w) const;
    [[nodiscard]] Matrix expand(const MatrixIn& rows) const;
  };
  /// Built on first use.
  [[nodiscard]] const Narrow& narrow() const;
  /// Built on first use.
  [[nodiscard]] const CoarseMatrix& coarse() const;

 private:
  Matrix own_;
  Eigen::Map<const Matrix> x_;
  bool intercept_;
  Vector rms_;
  mutable std::once_flag narrowed_;
  mutable std::unique_ptr<Narrow> narrow_;
  mutable std::once_flag rounded_;
  mutable std::unique_ptr<CoarseMatrix> coarse_;
};

/// Minimise sum_j weight_j l(x_j.w, y_j) / sum_j weight_j + pen(w). A copy shares the matrix.
struct Problem {
  std::shared_ptr<const Features> features;
  Vector y;
  Vector weights;  ///< 0 deletes a row
  std::shared_ptr<const Loss> loss;
  std::shared_ptr<const Penalty> penalty;

  [[nodiscard]] const Eigen::Map<const Matrix>& x() const { return features->x(); }
  [[nodiscard]] Index rows() const { return x().rows(); }
  [[nodiscard]] Index columns() const { return x().cols(); }
  [[nodiscard]] bool intercept() const { return features->intercept(); }
  [[nodiscard]] bool equal_weights() const { return weights.minCoeff() == weights.maxCoeff(); }
  /// The leading coefficients that the penalty sees: all but the intercept.
  [[nodiscard]] Index penalised() const { return columns() - (intercept() ? 1 : 0); }
  /// `strength` for each penalised coefficient, and 0 for the intercept.
  [[nodiscard]] Vector on_penalised(double strength) const;

  [[nodiscard]] Problem without(const std::vector<Index>& deleted) const;
  /// With a copy of these rows alone, in the same coordinates.
  [[nodiscard]] Problem only(const std::vector<Index>& kept) const;
  /// The problem on `features->narrow()`.
  [[nodiscard]] Problem narrowed() const;

  // At the predictions z, times each row's weight.
  [[nodiscard]] Vector slopes(const Vector& z) const;
  /// The same for the rows from `first` on.
  void slopes_from(Index first, In z, Out result) const;
  [[nodiscard]] Vector curvatures(const Vector& z) const;
  [[nodiscard]] double objective(const Vector& w, const Vector& z) const;
};

/// The weighted sum of squared residuals; undefined if they are only rounding, and so no denominator.
inline double misfit_of(const Problem& problem, const Vector& z) {
  const double misfit = problem.weights.dot((z - problem.y).cwiseAbs2());
  return misfit > 1e-26 * problem.weights.dot(problem.y.cwiseAbs2()) ? misfit : undefined;
}

inline bool is_least_squares(const Problem& problem) {
  return is_quadratic(*problem.loss) && ridge_strength(*problem.penalty) == 0;
}

}  // namespace ermine
