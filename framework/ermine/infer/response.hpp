#pragma once

#include <ermine/numerics/factor.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

enum class TraceMethod { closed_form, jacobian, finite_differences };

/// How the scores psi = -l'(z) respond to an offset added to the predictions: W = -d psi / d offset. With the
/// whitened rows B of the active directions, W = C - C B B' C for C = diag(l'').
class Response {
 public:
  /// `closed_form` falls back on the prox's Jacobian for a penalty that is not elastic. `finite_differences`,
  /// the slow twin, refits twice for each row.
  Response(const Problem& problem, const Fit& fitted, TraceMethod method);

  Vector psi;
  Vector curvatures;
  Vector diagonal;  ///< of W
  double df = 0;    ///< the sum of the leverages

  [[nodiscard]] double trace() const { return diagonal.sum(); }
  /// U' W U
  [[nodiscard]] Matrix form(const MatrixIn& columns) const;
  /// X' W X. Under a ridge penalty it takes no pass over the rows.
  [[nodiscard]] Matrix form_of_features(const Problem& problem) const;

 private:
  Matrix gram_;  ///< X' C X, where the factor is kept
  std::optional<Factor> factor_;
  Matrix damped_;  ///< C B
  Matrix dense_;   ///< W, from finite differences
};

}  // namespace ermine
