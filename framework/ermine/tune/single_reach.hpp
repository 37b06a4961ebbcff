#pragma once

#include <optional>

#include <ermine/problem/problem.hpp>

namespace ermine {

/// A ridge fit's leverages in single precision, which halves the time of their two large products. They are
/// good to four digits or more, so they serve only tuning's one-step scores, which are estimates anyway.
class SingleReach {
 public:
  /// Nothing unless the penalty is ridge, and the columns are enough for this to pay.
  static std::optional<SingleReach> of(const Problem& problem);

  /// x' M^-1 x for each row. Nothing if M's conditioning, or a leverage near 1, would cost more digits.
  std::optional<Vector> reach(const Vector& curvatures, double lambda);

 private:
  explicit SingleReach(const Problem& problem);

  Problem problem_;
  MatrixOf<float> rows_;  ///< work space
};

}  // namespace ermine
