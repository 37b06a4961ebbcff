#pragma once

#include <deque>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// The L-BFGS estimate of an inverse Hessian, from the latest steps and the changes of gradient that they made.
class SecantMemory {
 public:
  explicit SecantMemory(std::size_t capacity) : capacity_(capacity) {}

  /// Ignores a pair that shows no positive curvature.
  void remember(Vector step, Vector change) {
    const double curvature = step.dot(change);
    if (!(curvature > 0)) return;
    if (pairs_.size() == capacity_) pairs_.pop_front();
    pairs_.push_back({std::move(step), std::move(change), curvature});
  }

  /// The step -H gradient. `initial` multiplies a vector, in place, by the estimate that the pairs correct.
  template <class Initial>
  [[nodiscard]] Vector step(const Vector& gradient, const Initial& initial) const {
    Vector result = -gradient;
    std::vector<double> shares(pairs_.size());
    for (std::size_t k = pairs_.size(); k-- > 0;) {
      shares[k] = pairs_[k].step.dot(result) / pairs_[k].curvature;
      result -= shares[k] * pairs_[k].change;
    }
    initial(result);
    for (std::size_t k = 0; k < pairs_.size(); ++k) {
      result += (shares[k] - pairs_[k].change.dot(result) / pairs_[k].curvature) * pairs_[k].step;
    }
    return result;
  }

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
