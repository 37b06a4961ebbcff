#include <ermine/base/error.hpp>
#include <ermine/numerics/lapack.hpp>
#include <ermine/numerics/row_span.hpp>

namespace ermine {

RowSpan::RowSpan(const MatrixIn& rows, double negligible) {
  const Index columns = rows.cols();
  // Rows of zeros make a wide matrix square, so that the decomposition gives every direction.
  Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(std::max(rows.rows(), columns), columns);
  padded.topRows(rows.rows()) = rows;
  const auto height = static_cast<int>(padded.rows());
  const auto width = static_cast<int>(columns);
  Vector singular_values(columns);
  Matrix directions(columns, columns);  // LAPACK's column-major V' is our row-major V
  if (columns > 0 && LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'O', height, width, padded.data(), height,
                                    singular_values.data(), nullptr, 1, directions.data(), width) != 0) {
    throw ComputeError("the singular values of the rows could not be found. Standardise the features");
  }
  const Index rank = (singular_values.array() > negligible * std::sqrt(static_cast<double>(height))).count();
  inside = directions.leftCols(rank) * singular_values.head(rank).cwiseInverse().asDiagonal();
  outside = directions.rightCols(columns - rank);
}

}  // namespace ermine
