#pragma once

#include <ermine/problem/problem.hpp>
#include <ermine/problem/wild_values.hpp>

namespace ermine {

struct ScalingOptions {
  bool intercept = true;
  bool standardize = true;
  bool may_hold_errors = false;  ///< as real data may. A row with a wild value then has no say in the scales
};

/// The map between the user's columns and the solvers' coordinates: which are kept, and their centres and
/// scales. With an intercept, columns are always centred; that changes no model, and keeps digits.
class Scaling {
 public:
  /// Without a penalty, columns that repeat what earlier ones hold are left out, as no fit could tell them
  /// apart.
  Scaling(const Eigen::Map<const Matrix>& x, const Vector& weights, ScalingOptions options,
          const Penalty& penalty);

  [[nodiscard]] const std::shared_ptr<const Features>& features() const { return features_; }
  [[nodiscard]] const std::vector<Index>& kept() const { return kept_; }
  [[nodiscard]] const std::vector<Index>& constant() const { return constant_; }
  [[nodiscard]] const std::vector<Index>& redundant() const { return redundant_; }
  /// Under the lasso, equal columns may share their coefficient in any way. The first of each set gets all of
  /// it.
  [[nodiscard]] const std::vector<Index>& equal() const { return equal_; }
  /// The columns with wild values, from the most severe.
  [[nodiscard]] const std::vector<WildColumn>& wild() const { return wild_; }
  /// What each of the user's columns is divided by.
  [[nodiscard]] const Vector& scale() const { return scale_; }

  /// Other rows in the solvers' coordinates.
  [[nodiscard]] Matrix transform(const MatrixIn& rows) const;
  /// Rows of coefficients in the user's units: one for each of their columns, then the intercept (or 0).
  [[nodiscard]] Matrix to_user(const MatrixIn& coefficients) const;

  /// The vector whose product with coefficients is the user's intercept.
  [[nodiscard]] Vector intercept_form() const;

 private:
  /// Takes each scale from the rows other than these.
  void scale_without(const Eigen::Map<const Matrix>& x, const std::vector<Index>& rows);
  void leave_out_redundant(const Eigen::Map<const Matrix>& x, const Vector& weights);

  void leave_out_equal(const Eigen::Map<const Matrix>& x);

  bool intercept_;
  Vector centre_;
  Vector scale_;
  std::vector<Index> kept_;
  std::vector<Index> constant_;
  std::vector<Index> redundant_;
  std::vector<Index> equal_;
  std::vector<WildColumn> wild_;
  std::shared_ptr<const Features> features_;
};

}  // namespace ermine
