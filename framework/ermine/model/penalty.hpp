#pragma once

#include <memory>
#include <optional>

#include <ermine/model/params.hpp>

namespace ermine {

/// The penalty l1 |w|_1 + l2 |w|^2 / 2.
struct ElasticWeights {
  double l1 = 0;
  double l2 = 0;
};

/// A convex penalty on the coefficients. It never sees the intercept. Every method is const and thread-safe.
class ERMINE_API Penalty : public Plugin {
 public:
  static constexpr const char* kind = "penalty";

  [[nodiscard]] virtual double value(In w) const = 0;
  /// The v that minimises step pen(v) + |v - w|^2 / 2.
  virtual void prox(In w, double step, Out result) const = 0;
  /// This penalty times a positive factor.
  [[nodiscard]] virtual std::unique_ptr<Penalty> scaled(double factor) const = 0;

  /// The prox's Jacobian at w, times `direction`. By default, a central difference.
  virtual void prox_derivative(In w, double step, In direction, Out result) const;
  /// Whether it is a sum of a term for each coefficient. The solver can then work on a few at a time.
  [[nodiscard]] virtual bool separable() const { return elastic().has_value(); }
  /// Its l1 and quadratic weights, if that is all it is. This is how the fast paths know it.
  [[nodiscard]] virtual std::optional<ElasticWeights> elastic() const { return std::nullopt; }
};

/// A penalty that is given by its two weights.
class ERMINE_API ElasticPenalty : public Penalty {
 public:
  explicit ElasticPenalty(ElasticWeights weights) : weights_(weights) {}

  [[nodiscard]] double value(In w) const override;
  void prox(In w, double step, Out result) const override;
  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override;
  [[nodiscard]] std::optional<ElasticWeights> elastic() const override { return weights_; }

 private:
  ElasticWeights weights_;
};

/// The lambda of a penalty lambda |w|^2 / 2 (0 for no penalty), if that is all it is.
inline std::optional<double> ridge_strength(const Penalty& penalty) {
  const auto weights = penalty.elastic();
  return weights && weights->l1 == 0 ? std::optional(weights->l2) : std::nullopt;
}

}  // namespace ermine
