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

}  // namespace ermine
