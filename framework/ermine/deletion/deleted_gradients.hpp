#pragma once

#include <ermine/deletion/deletion.hpp>
#include <ermine/problem/local_model.hpp>

namespace ermine {

/// Gradients of the summed loss for a block of deletions, each without its own row: two matrix products. For a
/// quadratic loss on tall data, one product with the Hessian does, so that a deletion's cost is free of n.
class DeletedGradients {
 public:
  /// Is shown the predictions of deletion k for the rows from `first` on, unless the loss is quadratic.
  using Observer = std::function<void(Index k, Index first, In z)>;

  DeletedGradients(const DeletionJob& job, const LocalModel& local);

  /// At the full fit, with every row.
  [[nodiscard]] const Vector& whole() const { return whole_; }
  /// At the full fit, which needs no product.
  [[nodiscard]] Matrix at_fit(const std::vector<Index>& deleted) const;
  /// `points` has a row of coefficients for each deletion.
  [[nodiscard]] Matrix at(const Matrix& points, const std::vector<Index>& deleted,
                          const Observer& observe = {}) const;

 private:
  const Problem& problem_;
  const Vector& w_;
  const LocalModel& local_;
  Vector whole_;
  Matrix hessian_;  ///< empty where it does not serve
};

}  // namespace ermine
