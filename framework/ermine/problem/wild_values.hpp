#pragma once

#include <optional>

#include <ermine/numerics/dense.hpp>

// A wild value stands so far from all the others that it would set their scale, as a mistyped 99999 does.
namespace ermine {

/// The places of the wild ones among some distances from a centre, the farthest first. A few distances are wild
/// if they are far out, stand clear of the next one, and make up a good part of the sum of squares. A long tail
/// has no such gap.
std::vector<Index> wild_distances(const Vector& distances);

/// A column that holds wild values.
struct WildColumn {
  Index column;
  std::vector<Index> rows;
  double severity;  ///< how far the farthest of them is from the others, in their root mean squares
};

/// `rms` and `farthest` are each column's root mean square and greatest distance from its centre: its mean if
/// `centred`, and else 0. Where many rows have a wild value, they are in the table's nature, and only those
/// that stand clear of the rest are given.
std::vector<WildColumn> find_wild_columns(const MatrixIn& x, bool centred, const Vector& rms,
                                          const Vector& farthest);

/// The rows of these columns' wild values, in order.
std::vector<Index> rows_of(const std::vector<WildColumn>& columns);

/// 0 .. count - 1 without these rows.
std::vector<Index> rows_other_than(const std::vector<Index>& rows, Index count);

}  // namespace ermine
