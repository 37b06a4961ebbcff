#pragma once

#include <ermine/base/error.hpp>
#include <ermine/problem/problem.hpp>

namespace ermine {

/// Why a fit without a penalty has no finite estimate, if it has none.
///
/// Some rows' losses never rise as the prediction goes to one side: a class's towards its own sign, and a count
/// of 0 downwards. A direction of the coefficients separates if it moves some such rows to their free side, and
/// moves no other row at all. The fit can follow it for ever.
struct Separation {
  /// Every row that some direction separates. In the limit these are fitted perfectly. The other rows have a
  /// finite fit of their own, and it gives the limit of every coefficient that is not in `coefficients`.
  std::vector<Index> rows;
  /// The problem's columns that the other rows do not determine: those with no finite estimate.
  std::vector<Index> coefficients;
  /// A basis of the changes of w that move none of the other rows, one in each row. The other rows' own fit
  /// must leave out as many columns, which are redundant there.
  Matrix directions;

  [[nodiscard]] bool exists() const { return !rows.empty(); }
  /// Whether form.w has no finite estimate. The user's intercept is such a sum: see Scaling::intercept_form.
  [[nodiscard]] bool leaves_open(const Vector& form) const;
};

/// For the problem's rows of positive weight, whatever its penalty. On ordinary data it costs one fit.
Separation find_separation(const Problem& problem);

/// The same from any predictions z = X w. The answer does not depend on them, but the time does: near the
/// unpenalised fit, their slopes prove for the cost of one Hessian that no row is separated.
Separation find_separation(const Problem& problem, const Vector& z);

/// For each row, the side (-1 or +1) towards which its loss never rises; 0 if it rises on both, or has no
/// weight.
Vector free_sides(const Problem& problem);

/// What `fit` throws on separable data.
class NoFiniteEstimate : public ComputeError {
 public:
  /// `subject` names the coefficients, where the caller knows their names.
  explicit NoFiniteEstimate(Separation found, const std::string& subject = "some coefficients");

  Separation separation;
};

}  // namespace ermine
