#pragma once

#include <ermine/tune/ridge_path.hpp>
#include <ermine/tune/row_kernel.hpp>
#include <ermine/tune/single_reach.hpp>
#include <ermine/tune/tune.hpp>

namespace ermine {

/// Scores one strength of the penalty after another, each fit starting from the last.
class StrengthScorer {
 public:
  StrengthScorer(const Problem& problem, const Metric& metric, const TuneOptions& options);

  /// Whether scores come from exact deletions.
  [[nodiscard]] bool exact() const { return exact_; }
  [[nodiscard]] bool by_groups() const { return !groups_.empty(); }
  /// The latest point's predictions for the rows that were left out.
  [[nodiscard]] const Vector& predictions() const { return predictions_; }
  /// Whether the latest point needed no fit, so that stopping early would save nothing.
  [[nodiscard]] bool is_cheap() const { return latest_.z.size() > 0; }
  TunePath::Point at(double factor);
  /// Keeps the latest point for `kept_w`.
  void keep() { kept_ = latest_; }
  [[nodiscard]] Vector kept_w() const;

 private:
  /// The mean metric at `predictions_`.
  [[nodiscard]] double mean_error() const;
  [[nodiscard]] Vector one_step_predictions(const Vector& z, const Vector& reach) const;
  std::optional<Vector> reach_at(const Problem& scaled, const Fit& fitted);
  void set_freedom(const Vector& z, const Vector& leverage, TunePath::Point& point) const;
  void score_linearised(const Vector& z, const Vector& reach, TunePath::Point& point);
  void score_exactly(const Problem& scaled, Fit& fitted, TunePath::Point& point);
  void score_by_groups(const Problem& scaled, const Fit& fitted, TunePath::Point& point);

  /// A fit, or the predictions from which one follows.
  struct Solved {
    Vector w;
    Vector z;
    double lambda = 0;
  };

  const Problem& whole_;
  Groups groups_;
  std::optional<RidgePath> ridge_path_;
  bool narrow_;
  Problem problem_;  ///< narrowed, where that pays
  const Metric& metric_;
  TuneCriterion criterion_;
  Vector weights_;
  bool exact_;
  std::optional<RowKernel> kernel_;
  std::optional<SingleReach> single_;
  Vector predictions_;
  Solved latest_;
  Solved kept_;
};

}  // namespace ermine
