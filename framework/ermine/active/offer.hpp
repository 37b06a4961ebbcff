#pragma once

#include <ermine/active/growing_fit.hpp>
#include <ermine/base/random.hpp>
#include <ermine/measures/test_error.hpp>
#include <ermine/model/selector.hpp>
#include <ermine/numerics/tabulated_law.hpp>

namespace ermine {

/// What a selection loop has beyond the pool. Either may be null.
struct SelectionAids {
  const TestError* test_error = nullptr;  ///< for a selector that sees labels
  const Metric* error_rate = nullptr;     ///< for the theory's curve
};

/// The host's side of Candidates. It lasts for a whole loop, and keeps what is refreshed only now and then.
class Offer : public Candidates {
 public:
  Offer(const Problem& pool, const GrowingFit& fit, SelectionAids aids, Random& random);

  /// Starts a round with these rows of the pool.
  void present(std::vector<Index> rows);
  /// Within a round: counts a chosen candidate's curvature in M, though its label is not yet known.
  void assume(Index candidate);
  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }

  [[nodiscard]] bool two_classes() const override { return pool_.loss->traits().labels == Labels::binary; }
  [[nodiscard]] In predictions() override { return in(predictions_); }
  [[nodiscard]] In curvatures() override;
  [[nodiscard]] In reaches() override;
  void step_lengths(Out result) override;
  void pool_effects(const PoolWeight& weight, Out result) override;
  void mean_influences(Out result) override;
  void uniform(Out result) override;
  void error_drops(Out result) override;

 private:
  [[nodiscard]] Vector expected_curvatures(const Vector& z) const;

  /// The rows M^-1 x.
  const Matrix& solved();

  const Problem& pool_;
  const GrowingFit& fit_;
  SelectionAids aids_;
  Random& random_;

  std::vector<Index> rows_;
  Vector predictions_;
  Vector curvatures_;
  Vector reaches_;
  Matrix x_;
  Matrix solved_;

  std::vector<Index> sample_;  ///< the rows that stand for the pool
  Matrix sample_x_;
  Matrix pool_matrix_;  ///< F; or, if the sample has fewer rows than columns, S with F = S'S
  Index pool_matrix_at_ = -1;
  std::vector<double> curve_;  ///< the mean influence, at margins of 0 to 4 standard deviations
  Index curve_at_ = -1;
};

}  // namespace ermine
