#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

struct LossGradient {
  Vector z;         ///< the predictions
  Vector gradient;  ///< of the mean loss, without the penalty
};

/// Reads the matrix once: each tile of rows gives its predictions and then, still in cache, its share of the
/// gradient. Large fits are bound by memory traffic, so this halves their time.
LossGradient loss_gradient(const Problem& problem, const Vector& w);

/// Gradients near a point whose own is known, from the coarse copy of the matrix: a quarter of the traffic.
/// Only the difference from that point sees the copy's rounding.
class NearbyGradients {
 public:
  /// Whether the matrix is too large for the nearer caches.
  static bool suit(const Problem& problem) { return problem.x().size() >= 800000; }

  NearbyGradients(const Problem& problem, Vector w, LossGradient exact);

  [[nodiscard]] LossGradient at(const Vector& w) const;

 private:
  const Problem& problem_;
  Vector w_;
  LossGradient exact_;
  Vector slopes_;
};

}  // namespace ermine
