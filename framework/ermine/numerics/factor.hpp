#pragma once

#include <optional>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// The upper triangular R with R'R = M = x' diag(weights) x + diag(ridge).
class Factor {
 public:
  /// Uses Cholesky where M is well conditioned, and else QR of the rows, which loses half as many digits.
  /// Nothing if M is singular to working precision. `gram` is weighted_gram(x, weights), if that is at hand.
  static std::optional<Factor> of(const MatrixIn& x, const Vector& weights, const Vector& ridge,
                                  Matrix gram = {});

  /// By Cholesky, from M itself. Nothing if it is not positive.
  static std::optional<Factor> of_matrix(Matrix upper);

  [[nodiscard]] const Matrix& upper() const { return upper_; }

  /// Whether M itself, and not only its rows, determines R to about nine digits.
  [[nodiscard]] bool well_conditioned() const { return well_conditioned_; }

  /// M^-1 right
  [[nodiscard]] Vector solve(Vector right) const;
  /// Each row r becomes R^-T r. In these coordinates M is the identity.
  void whiten(MatrixOut rows) const;
  /// Each row v becomes R^-1 v: a step in whitened coordinates, as coefficients.
  void unwhiten(MatrixOut rows) const;

  /// |R r|^2 = r' M r for each row r.
  [[nodiscard]] Vector quadratic_forms(Matrix rows) const;

 private:
  explicit Factor(Matrix upper, bool well_conditioned = false)
      : upper_(std::move(upper)), well_conditioned_(well_conditioned) {}

  Matrix upper_;
  Matrix inverse_;  ///< R^-1, or empty
  bool well_conditioned_;
};

/// Overwrites the upper triangle of a symmetric matrix with its Cholesky factor. False if it is not positive.
bool cholesky_in_place(Matrix& upper);
/// The same, but leaves the whole inverse.
bool invert_in_place(Matrix& upper);
/// Overwrites a regular upper triangle with its inverse.
void invert_triangle(Matrix& upper);

/// The columns that, among rows of positive weight, are combinations of columns before them in `order`.
std::vector<Index> redundant_columns(const MatrixIn& x, const Vector& weights, const std::vector<Index>& order);

}  // namespace ermine
