#pragma once

#include <mutex>

#include <ermine/measures/row_measures.hpp>

namespace ermine {

struct SignChange {
  Index column;
  Index row;  ///< whose deletion takes it furthest past 0
};

/// Finds the coefficients whose sign some single deletion changes. `add` is a DeletionSink.
class SignChanges {
 public:
  /// `w` is the fit, to any accuracy that gives its signs.
  explicit SignChanges(const Problem& problem, const Vector& w);

  void add(const DeletionBlock& block);

  /// Once every deletion is in. Both values must be clear of 0 by more than the
  /// deletion's own error: a coefficient that rests on one row alone goes to 0 without it, not past it.
  [[nodiscard]] std::vector<SignChange> found(const RowMeasures& measures) const;

 private:
  Eigen::ArrayXd signs_;
  // For each column, the greatest change against its sign, and the row whose deletion makes it.
  Eigen::ArrayXd against_;
  std::vector<Index> rows_;
  std::mutex mutex_;
};

}  // namespace ermine
