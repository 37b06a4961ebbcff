#include <ermine/linalg/row_basis.hpp>
#include <ermine/numerics/lapack.hpp>

// Row-major x is LAPACK's x', and x' = QR.
namespace ermine {
namespace {

/// LAPACK's block size, which affects only the speed.
constexpr int panel_rows = 96;

}  // namespace

RowBasis::RowBasis(const MatrixIn& wide)
    : reflectors_(wide), blocks_(std::min<Index>(wide.rows(), panel_rows), wide.rows()) {
  const auto length = static_cast<int>(wide.cols());
  const auto panel = static_cast<int>(blocks_.rows());
  Vector work(blocks_.size());
  LAPACKE_dgeqrt_work(LAPACK_COL_MAJOR, length, static_cast<int>(wide.rows()), panel, reflectors_.data(),
                      length, blocks_.data(), panel, work.data());
}

Matrix RowBasis::own_coordinates() const {
  return reflectors_.leftCols(reflectors_.rows()).triangularView<Eigen::Lower>();
}

Matrix RowBasis::coordinates(Matrix rows) const {
  reflect(rows, 'T');
  return rows.leftCols(reflectors_.rows());
}

Matrix RowBasis::expand(const MatrixIn& coordinates) const {
  Matrix rows = Matrix::Zero(coordinates.rows(), reflectors_.cols());
  rows.leftCols(reflectors_.rows()) = coordinates;
  reflect(rows, 'N');
  return rows;
}

void RowBasis::reflect(Matrix& rows, char transpose) const {
  if (rows.rows() == 0) return;
  const auto length = static_cast<int>(reflectors_.cols());
  const auto panel = static_cast<int>(blocks_.rows());
  Vector work(panel * rows.rows());
  LAPACKE_dgemqrt_work(LAPACK_COL_MAJOR, 'L', transpose, length, static_cast<int>(rows.rows()),
                       static_cast<int>(reflectors_.rows()), panel, reflectors_.data(), length, blocks_.data(),
                       panel, rows.data(), length, work.data());
}

}  // namespace ermine
