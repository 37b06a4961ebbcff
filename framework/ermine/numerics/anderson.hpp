#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// Anderson's acceleration of an iteration u <- u + f(u). It goes to the combination of the latest results
/// whose combination of f is shortest; on a linear f that is GMRES.
class Anderson {
 public:
  explicit Anderson(std::size_t capacity) : capacity_(capacity) {}

  /// The next point, given f at this one.
  Vector next(const Vector& point, Vector f);

 private:
  /// Differences between iterations, combined so that those of f are orthonormal.
  struct Difference {
    Vector of_f;
    Vector of_result;
  };
  std::size_t capacity_;
  std::vector<Difference> differences_;
  Vector last_f_;
  Vector last_result_;
};

}  // namespace ermine
