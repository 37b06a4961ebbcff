#pragma once

#include <optional>

#include <ermine/problem/problem.hpp>

namespace ermine {

/// The rows' products K = X X', which give a ridge fit's leverages at any strength and curvatures in 2 n^3 / 3
/// operations. The Hessian's factor takes 2 n d^2 + d^3 / 3 each time.
class RowKernel {
 public:
  /// Nothing unless the penalty is ridge, and this is the quicker way.
  static std::optional<RowKernel> of(const Problem& problem);

  /// x' M^-1 x for each row, where M is the summed objective's Hessian. Nothing if rounding in K would show.
  [[nodiscard]] std::optional<Vector> reach(const Vector& curvatures, double lambda) const;

 private:
  explicit RowKernel(const Problem& problem);

  Matrix products_;
  double total_weight_;
  bool intercept_;
};

}  // namespace ermine
