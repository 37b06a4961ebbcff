#pragma once

#include <mutex>

#include <ermine/deletion/deletion.hpp>

namespace ermine {

/// Which coefficients each deletion moves. `add` is a DeletionSink.
class CoefficientChanges {
 public:
  /// Changes are kept in full for the features in `kept`, where the number of features stands for the
  /// intercept.
  CoefficientChanges(const Model& model, std::vector<Index> kept);

  void add(const DeletionBlock& block);

  /// w(i) - w in the user's units: a row for each deletion, and a column for each of `kept`.
  Matrix changes;
  // For each row: the feature that it moves most in the solver's units, or -1, and by how much in the user's.
  std::vector<Index> most_moved;
  Vector most_moved_by;
  // For each feature: its largest change in the user's units, and the row whose deletion makes it.
  Vector largest_change;
  std::vector<Index> largest_from;

 private:
  const Model& model_;
  std::vector<Index> kept_;
  std::mutex mutex_;
};

}  // namespace ermine
