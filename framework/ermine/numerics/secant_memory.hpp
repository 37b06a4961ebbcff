#pragma once

#include <deque>
#include <functional>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// The L-BFGS estimate of an inverse Hessian, from the latest steps and the changes of gradient that they made.
class SecantMemory {
 public:
  explicit SecantMemory(std::size_t capacity) : capacity_(capacity) {}

  /// Ignores a pair that shows no positive curvature.
  void remember(Vector step, Vector change);

  /// The step -H gradient. `initial` multiplies a vector, in place, by the estimate that the pairs correct.
  [[nodiscard]] Vector step(const Vector& gradient, const std::function<void(Vector&)>& initial) const;

 private:
  struct Pair {
    Vector step;
    Vector change;
    double curvature;
  };
  std::size_t capacity_;
  std::deque<Pair> pairs_;
};

}  // namespace ermine
