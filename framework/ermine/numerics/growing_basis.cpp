#include <algorithm>

#include <ermine/numerics/growing_basis.hpp>

namespace ermine {

void GrowingBasis::take_out(Index first, MatrixOut rows, MatrixOut coordinates) const {
  const auto some = vectors_.middleRows(first, size_ - first);
  for (int pass = 0; pass < 2 && some.rows() > 0; ++pass) {  // the second takes out the first one's rounding
    const Matrix shares = rows * some.transpose();
    rows.noalias() -= shares * some;
    coordinates.middleCols(first, some.rows()) += shares;
  }
}

// Gram-Schmidt, by blocks so that most of the work is matrix products.
Matrix GrowingBasis::add(Matrix rows) {
  constexpr Index block = 32;  // larger blocks make faster products, but leave more to do row by row
  const Vector lengths = rows.rowwise().norm();
  Matrix coordinates = Matrix::Zero(rows.rows(), vectors_.rows());
  for (Index first = 0; first < rows.rows(); first += block) {
    const Index count = std::min(block, rows.rows() - first);
    const Index older = size_;
    take_out(0, rows.middleRows(first, count), coordinates.middleRows(first, count));
    for (Index i = first; i < first + count; ++i) {
      take_out(older, rows.row(i), coordinates.row(i));
      // Where little is left, the rounding along older vectors is no longer small beside it.
      constexpr double little_left = 1e-3;  // of the row's length
      if (rows.row(i).norm() < little_left * lengths[i]) take_out(0, rows.row(i), coordinates.row(i));
      const double rest = rows.row(i).norm();
      constexpr double only_rounding = 1e-13;  // a smaller remainder is no new direction
      if (!(rest > only_rounding * lengths[i])) continue;
      coordinates(i, size_) = rest;
      vectors_.row(size_++) = rows.row(i) / rest;
    }
  }
  return coordinates;
}

}  // namespace ermine
