#pragma once

#include <array>

#include <ermine/deletion/deletion_model.hpp>

namespace ermine {

/// How far a deletion's true Hessian H is from the model's, N: least N <= H <= most N.
struct HessianRange {
  double least = 0;
  double most = infinity;

  /// The most that a step p = -N^-1 gradient can miss the root by, relative to p. The root is at H^-1 N p, for
  /// the mean H on the way there, so the miss is (H^-1 N - I) p. Lengths are in N's norm.
  [[nodiscard]] double step_error() const { return std::max(1 / least - 1, 1 - 1 / most); }
};

/// Bounds a deletion's Hessian from every row's curvature at the point that the deletion has reached.
///
/// N = sum_{j != i} c_j b_j b_j' + Z, and H is the same with the rows' present curvatures c'_j. So the least
/// and the greatest c'_j / c_j bound H. A row of little leverage may lose all its curvature without harm, so
/// there are two more lower bounds. For any share s, H >= (s - sum_j max(0, s c_j - c'_j) |b_j|^2 / gap) N. And
/// a ridge penalty keeps its own curvature, whatever the rows do.
class CurvatureRange {
 public:
  explicit CurvatureRange(const DeletionModel& model);

  /// The shares s that are tried.
  static constexpr std::array shares{0.5, 0.05, 0.001};

  /// What one deletion's rows have shown so far.
  struct Tally {
    double least_ratio = 1;
    double greatest_ratio = 1;
    double total = 0;  ///< of c'_j
    std::array<double, shares.size()> shortfalls{};
  };

  /// Counts the rows from `first` on, whose predictions are z once row `deleted` is gone. `work` is as long as
  /// z.
  void count(Index deleted, Index first, In z, Out work, Tally& tally) const;
  [[nodiscard]] HessianRange range(Index deleted, const Tally& tally) const;

 private:
  [[nodiscard]] double kept_by_ridge(double total_curvature) const;

  const DeletionModel& model_;
  Vector inverse_curvatures_;
  double longest_row_squared_ = 0;
  double hessian_trace_ = 0;
};

}  // namespace ermine
