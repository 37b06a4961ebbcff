#pragma once

#include <ermine/tune/tune.hpp>

namespace ermine {

/// A `suspected` error must still be confirmed by a fit without its row.
enum class WildErrors { certain, suspected };

/// The rows whose error, at these predictions from fits that never saw them, is wild: it would outweigh the
/// other rows in any mean. None for classes, whose labels cannot be far off.
std::vector<Index> rows_with_wild_errors(const Problem& problem, const Vector& predictions,
                                         WildErrors kind = WildErrors::certain);

/// A problem without some rows, with its columns centred again, as they would be if the file lacked those rows.
class OtherRows {
 public:
  OtherRows(const Problem& whole, const std::vector<Index>& set_aside);

  std::vector<Index> kept;
  Problem problem;

  /// Coefficients of `problem`, as those of the whole problem that predict the same.
  [[nodiscard]] Vector in_whole(Vector w) const;

 private:
  Vector means_;
};

struct TamePath {
  TunePath path;
  std::vector<Index> set_aside;  ///< rows that had no say in it
};

/// Tunes as if the file lacked the rows with a wild feature, and those with a wild error. Otherwise such a row
/// would choose the penalty that hides it. An error that stands out at some strength on the path only makes its
/// row a suspect: it must be wild at the strength that the other rows choose, too.
TamePath tune_without_wild_rows(const Problem& problem, const Metric& metric, const TuneOptions& options,
                                const std::vector<Index>& with_wild_features);

}  // namespace ermine
