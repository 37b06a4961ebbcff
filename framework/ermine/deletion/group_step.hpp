#pragma once

#include <ermine/problem/local_model.hpp>

namespace ermine {

/// Sets of rows, by their places in a problem. No row is in two of them, unless a caller says so.
using Groups = std::vector<std::vector<Index>>;

/// Newton's step for a problem without one group of rows, in the whitened coordinates of the full fit's
/// LocalModel. There the Hessian without the group is I - S'S, where S has the rows sqrt(c_i) b_i.
class GroupStep {
 public:
  GroupStep(const LocalModel& local, const std::vector<Index>& rows);

  /// Directions in which the other rows give all but no curvature, one in each row. Steps leave them alone.
  [[nodiscard]] const Matrix& flat() const { return flat_; }
  /// Multiplies by the inverse of I - S'S.
  void precondition(Vector& v) const;
  /// The first step: (I - S'S)^-1 sum_i g_i b_i.
  [[nodiscard]] Vector first() const;
  /// What the group's own rows add to the quadratic model's gradient at v.
  [[nodiscard]] Vector own_gradient(const Vector& v) const;

 private:
  Matrix whitened_;
  Vector slopes_;
  Vector curvatures_;
  // The inverse is I + A' diag(gains) A.
  Matrix axes_;
  Vector gains_;
  Matrix flat_;
};

/// Each row's prediction after one Newton step without its group. Undefined where that step has no answer.
Vector one_step_without_groups(const LocalModel& local, const Groups& groups);

/// The groups among these rows alone, by their places in `kept`.
Groups groups_among(const Groups& groups, const std::vector<Index>& kept, Index rows);

}  // namespace ermine
