#pragma once

#include <functional>

#include <ermine/model/loss.hpp>

namespace ermine {

/// What the host tells a selector about the candidates, the unlabelled rows that are on offer. M is the Hessian
/// of the summed objective on the labelled rows. Each array has an entry for each candidate.
class ERMINE_API Candidates {
 public:
  virtual ~Candidates() = default;

  [[nodiscard]] virtual bool two_classes() const = 0;
  [[nodiscard]] virtual In predictions() = 0;
  /// l'' at the prediction, averaged over the label that the model expects.
  [[nodiscard]] virtual In curvatures() = 0;
  /// x' M^-1 x: how little is known along x.
  [[nodiscard]] virtual In reaches() = 0;
  /// |M^-1 x|^2, without the intercept.
  virtual void step_lengths(Out result) = 0;

  /// Of a row of the pool, from its prediction, curvature and reach.
  using PoolWeight = std::function<double(double prediction, double curvature, double reach)>;
  /// x' M^-1 F M^-1 x, where F is the pool's mean of weight x x'. F is refreshed only as the labels grow by a
  /// fifth.
  virtual void pool_effects(const PoolWeight& weight, Out result) = 0;

  /// The limiting theory's mean influence of a row, given its margin.
  virtual void mean_influences(Out result) = 0;
  /// Seeded draws from [0, 1).
  virtual void uniform(Out result) = 0;
  /// How far the test error would fall with each candidate's true label. Only for `sees_labels`.
  virtual void error_drops(Out result) = 0;
};

struct SelectorTraits {
  /// How many candidates it is offered in each round, at most.
  Index shortlist = 2000;
  /// Whether those are the nearest to the boundary; else they are drawn at random. Regression has no boundary,
  /// so there such a selector is offered at least the default number.
  bool near_boundary = false;
  bool needs_two_classes = false;
  /// Only simulations can grant this.
  bool sees_labels = false;
};

/// A rule for which row to label next. Const and thread-safe.
class ERMINE_API Selector : public Plugin {
 public:
  static constexpr const char* kind = "selector";

  /// The candidate with the highest score is chosen; ties are broken by the seed.
  virtual void score(Candidates& candidates, Out result) const = 0;
  [[nodiscard]] virtual SelectorTraits traits() const { return {}; }
  /// Completes "This row was chosen because ...".
  [[nodiscard]] virtual std::string reason() const { return "its score is the highest"; }
};

}  // namespace ermine
