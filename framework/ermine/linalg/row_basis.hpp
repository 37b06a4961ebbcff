#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// An orthonormal basis of n vectors whose span holds the n rows of a wide matrix, kept as Householder
/// reflectors.
class RowBasis {
 public:
  explicit RowBasis(const MatrixIn& wide);

  /// The wide matrix itself in this basis: n x n.
  [[nodiscard]] Matrix own_coordinates() const;
  /// The projections of other rows on the basis.
  [[nodiscard]] Matrix coordinates(Matrix rows) const;
  /// From coordinates back to full rows.
  [[nodiscard]] Matrix expand(const MatrixIn& coordinates) const;

 private:
  void reflect(Matrix& rows, char transpose) const;

  Matrix reflectors_;
  Eigen::MatrixXd blocks_;
};

}  // namespace ermine
