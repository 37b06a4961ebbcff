#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// An orthonormal basis of the span of rows that arrive over time.
class GrowingBasis {
 public:
  /// For at most `capacity` rows of this length.
  GrowingBasis(Index capacity, Index length) : vectors_(capacity, length) {}

  /// Grows to hold these rows, and gives their coordinates: `capacity` for each, the unused ones 0.
  Matrix add(Matrix rows);

  /// The basis, a vector in each row.
  [[nodiscard]] auto vectors() const { return vectors_.topRows(size_); }

 private:
  /// Moves what `rows` hold of the vectors from `first` on into their coordinates.
  void take_out(Index first, MatrixOut rows, MatrixOut coordinates) const;

  Matrix vectors_;
  Index size_ = 0;
};

}  // namespace ermine
