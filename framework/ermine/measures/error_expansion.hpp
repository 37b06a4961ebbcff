#pragma once

#include <functional>
#include <optional>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// On very tall data, every deletion times every test row is too much work. This sums most test rows once, by
/// expanding each one's error to second order in the move m of its prediction: its drop is -(g m + h m^2 / 2).
///
/// Rows that are extreme, or whose error is not smooth there, are set apart for the caller to evaluate exactly.
class ErrorExpansion {
 public:
  /// Each test row's error at these predictions.
  using Errors = std::function<Vector(const Vector& z)>;

  /// Whether the errors are quadratic in the prediction, so that the expansion of their mean is exact.
  static bool is_quadratic(const Errors& errors, const Vector& z);

  /// `shares` are the rows' weights s, which add up to 1.
  ErrorExpansion(const Errors& errors, const Matrix& x, const Vector& z, const Vector& shares);

  [[nodiscard]] const std::vector<Index>& set_apart() const { return set_apart_; }

  /// For each change of w, over the expanded rows and their drops d.
  struct Sums {
    Vector mean;           ///< of s d
    Vector first_power;    ///< of s^2 d, to first order
    Vector second_power;   ///< of s^2 d^2, likewise
    Vector squared_moves;  ///< of s^2 m^2
    /// The most by which that can put the standard error off. Infinite if some row may move out of the range in
    /// which it was expanded.
    Vector doubt;
  };
  [[nodiscard]] Sums sums(const MatrixIn& changes) const;

 private:
  std::vector<Index> set_apart_;
  double longest_change_;   ///< in the norm of `gram_`
  Vector gradient_;         ///< sum s g x
  Vector second_gradient_;  ///< sum s^2 g x
  Matrix hessian_;          ///< sum s h x x'
  Matrix spread_;           ///< sum (s g)^2 x x'
  Matrix movement_;         ///< sum s^2 x x'
  Matrix gram_;             ///< G. A row moves by at most sqrt(leverage change' G change)
  Matrix remainder_;        ///< sum (s h / 2)^2 leverage x x'
};

}  // namespace ermine
