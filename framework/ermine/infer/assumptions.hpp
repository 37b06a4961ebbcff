#pragma once

#include <ermine/solve/fit.hpp>

// The de-biased methods assume independent rows, continuous features and noise of one spread. These functions
// look for plain breaches. `psi` are the rows' scores, -l'.
namespace ermine {

/// Whether rows that are near-copies of each other in their features also have like scores, so that they count
/// as more evidence than they are.
bool has_near_copies(const Problem& problem, const Vector& z, const Vector& psi);

/// Each penalised column's fourth moment over its squared second. n / kurtosis is about the number of rows
/// that its variance comes from.
Vector kurtosis_of_columns(const Problem& problem);

/// How the scores' squares vary with each penalised column's square.
struct SpreadByColumn {
  /// mean(x^2 psi^2) / (mean(x^2) mean(psi^2)): the factor by which one spread for all would understate the
  /// coefficient's variance.
  Vector ratio;
  std::vector<char> plainly_unequal;  ///< 1 where that is large, and well beyond chance
};
SpreadByColumn spread_by_column(const Problem& problem, const Vector& psi);

/// For classes and counts, a row's variance follows its mean, and the methods take one average for all rows. A
/// contrast between two levels that both have low rates, say, rests on rows far from that average. With z the
/// part of a column that the others do not explain, and c the curvatures, its variance is then off by
/// mean(z^2 c) / (mean(z^2) mean(c)) under a strong penalty, and by the inverse of that under a weak one. This
/// gives the greater of the two, for each penalised column.
Vector curvature_imbalance(const Problem& problem, const Vector& curvatures);

/// The columns of whole numbers, such as a firm's, whose rows plainly have like scores where they have the same
/// value. They look like groups. `x` is in the user's units.
std::vector<Index> columns_like_groups(const MatrixIn& x, const Vector& psi);

}  // namespace ermine
