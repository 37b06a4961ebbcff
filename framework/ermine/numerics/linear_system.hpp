#pragma once

#include <optional>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// Solves a square system by LU. Nothing if the matrix's reciprocal condition number is below
/// `least_reciprocal`.
std::optional<Vector> solve_system(Matrix matrix, Vector right, double least_reciprocal = 1e-13);

/// The eigenvalues of a symmetric matrix, from the least. Its upper triangle is read, and its rows become the
/// eigenvectors. Nothing if they could not be found.
std::optional<Vector> diagonalise(Matrix& symmetric);

/// A symmetric matrix with three diagonals.
struct Tridiagonal {
  Vector diagonal;
  Vector beside;  ///< and a last 0

  /// Above every eigenvalue's size, and at most three times the greatest.
  [[nodiscard]] double norm_bound() const {
    return diagonal.lpNorm<Eigen::Infinity>() + 2 * beside.lpNorm<Eigen::Infinity>();
  }
};

/// The T of symmetric = Q T Q', with Q orthogonal. The upper triangle is read, and the matrix becomes Q'.
/// T is infinite if it could not be found.
Tridiagonal tridiagonalise(Matrix& symmetric);

}  // namespace ermine
