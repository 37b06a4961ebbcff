#pragma once

#include <ermine/numerics/growing_basis.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

/// A ridge fit on a growing subset of a pool's rows. Each arrival updates the inverse Hessian by rank one, and
/// that inverse preconditions a few steps to the new minimum. It is rebuilt as the rows grow by a fifth. If
/// there will be fewer rows than features, all this is done in a basis of their span, with no d x d matrix.
class GrowingFit {
 public:
  /// It will hold at most `capacity` rows.
  GrowingFit(const Problem& pool, Index capacity);

  /// Takes in rows of the pool, and refits if there is a finite fit.
  void add(const std::vector<Index>& rows);

  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  [[nodiscard]] bool has_fit() const { return has_fit_; }
  [[nodiscard]] const Vector& w() const { return w_; }
  /// M^-1 x for each row x, with the curvatures and the penalty of the last rebuild.
  [[nodiscard]] Matrix solve(const Matrix& x) const;
  [[nodiscard]] Index rebuilds() const { return rebuilds_; }

 private:
  void store(const std::vector<Index>& rows);
  [[nodiscard]] Problem own_problem() const;
  void refit(const Problem& own, double constant, Index arrivals);
  void rebuild(const Problem& own);

  const Problem& pool_;
  std::vector<Index> rows_;
  Vector w_;
  bool has_fit_ = false;
  std::optional<GrowingBasis> basis_;

  // In the basis, if there is one.
  Matrix x_;
  Vector rms_;
  Vector own_w_;
  // M^-1 twice. Steps need only the quicker single precision. Scores need double, which catches up on demand.
  MatrixOf<float> preconditioner_;
  mutable Matrix inverse_;
  mutable std::vector<std::pair<Index, double>> pending_;  ///< rows of `x_`, with their curvatures

  double ridge_ = 0;  ///< in M
  Index rows_at_rebuild_ = 0;
  Index rebuilds_ = 0;
};

}  // namespace ermine
