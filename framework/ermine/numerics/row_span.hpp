#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// The directions that some rows reach, and those that they do not. Each matrix has a direction in each column.
struct RowSpan {
  Matrix inside;   ///< scaled so that the rows times it have orthonormal columns
  Matrix outside;  ///< orthonormal, and orthogonal to every row

  /// A unit direction is outside if the root mean square of its products with the rows is below `negligible`.
  RowSpan(const MatrixIn& rows, double negligible);
};

}  // namespace ermine
