#pragma once

#include <ermine/fit/fit.hpp>

namespace ermine {

/// A ridge fit on a growing subset of a pool's rows. Each arrival updates the inverse Hessian by rank one, and
/// that inverse preconditions a few steps to the new minimum. It is rebuilt as the rows grow by a fifth.
class GrowingFit {
 public:
  /// It will hold at most `capacity` rows.
  GrowingFit(const Problem& pool, Index capacity);

  /// Takes in rows of the pool, and refits if there is a finite fit.
  void add(const std::vector<Index>& rows);

  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  [[nodiscard]] bool has_fit() const { return has_fit_; }
  [[nodiscard]] const Vector& w() const { return w_; }
  [[nodiscard]] Problem problem() const;
  /// M^-1, with the curvatures and the penalty of the last rebuild.
  [[nodiscard]] const MatrixOf<float>& inverse() const { return inverse_; }
  [[nodiscard]] Index rebuilds() const { return rebuilds_; }

 private:
  void rebuild(const Problem& own);

  const Problem& pool_;
  std::vector<Index> rows_;
  Matrix x_;
  Vector w_;
  bool has_fit_ = false;
  MatrixOf<float> inverse_;
  Index rows_at_rebuild_ = 0;
  Index rebuilds_ = 0;
};

/// Sherman and Morrison: from the inverse of M to that of M + curvature x x'.
void add_to_inverse(MatrixOf<float>& inverse, const Eigen::VectorXf& x, double curvature);

}  // namespace ermine
