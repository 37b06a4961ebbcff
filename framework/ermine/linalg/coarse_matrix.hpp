#pragma once

#include <cstdint>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// A matrix in a quarter of the bytes, to about four digits: x_ij = row_scales_i levels_ij column_scales_j.
struct CoarseMatrix {
  /// `column_scales` are positive, and should bring the columns to a like size.
  CoarseMatrix(const MatrixIn& x, Vector column_scales);

  MatrixOf<std::int16_t> levels;
  Vector row_scales;
  Vector column_scales;
};

}  // namespace ermine
