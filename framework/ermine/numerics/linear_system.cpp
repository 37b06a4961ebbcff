#include <ermine/numerics/lapack.hpp>
#include <ermine/numerics/linear_system.hpp>

namespace ermine {

std::optional<Vector> solve_system(Matrix matrix, Vector right, double least_reciprocal) {
  const auto size = static_cast<int>(matrix.rows());
  if (size == 0) return right;
  if (!matrix.allFinite()) return std::nullopt;
  // LAPACK sees the transpose. The norm is at least 1, as callers' matrices are the identity plus something.
  const double norm = std::max(1.0, matrix.cwiseAbs().rowwise().sum().maxCoeff());
  std::vector<int> pivots(size);
  if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, size, size, matrix.data(), size, pivots.data()) != 0)
    return std::nullopt;
  double reciprocal = 0;
  LAPACKE_dgecon(LAPACK_COL_MAJOR, '1', size, matrix.data(), size, norm, &reciprocal);
  if (!(reciprocal >= least_reciprocal)) return std::nullopt;
  LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'T', size, 1, matrix.data(), size, pivots.data(), right.data(), size);
  return right;
}

std::optional<Vector> diagonalise(Matrix& symmetric) {
  const auto size = static_cast<int>(symmetric.rows());
  Vector values(size);
  if (size > 0 && LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, symmetric.data(), size, values.data()) != 0)
    return std::nullopt;
  return values;
}

Tridiagonal tridiagonalise(Matrix& symmetric) {
  const auto size = static_cast<int>(symmetric.rows());
  Tridiagonal middle{Vector(size), Vector::Zero(size)};
  Vector reflectors(size);
  if (LAPACKE_dsytrd(LAPACK_COL_MAJOR, 'L', size, symmetric.data(), size, middle.diagonal.data(),
                     middle.beside.data(), reflectors.data()) != 0 ||
      LAPACKE_dorgtr(LAPACK_COL_MAJOR, 'L', size, symmetric.data(), size, reflectors.data()) != 0) {
    middle.diagonal.setConstant(infinity);
  }
  return middle;
}

}  // namespace ermine
