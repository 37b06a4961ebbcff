#pragma once

#include <cstdint>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// Finds the rows nearest to a boundary from a 16-bit copy of the pool, a quarter of the memory traffic. Every
/// row that could be among the nearest, given the copy's rounding, is passed on.
class MarginScreen {
 public:
  explicit MarginScreen(const MatrixIn& x);

  /// Rows with `taken` 0 that include the `count` with the least |x.w|, and a few more.
  [[nodiscard]] std::vector<Index> nearest(const Vector& w, Index count, const std::vector<char>& taken) const;

 private:
  MatrixOf<std::int16_t> copy_;

  Vector units_;   ///< of each row's integers
  Vector errors_;  ///< the length of what rounding took from each row
};

}  // namespace ermine
