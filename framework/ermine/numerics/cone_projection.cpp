#include <Eigen/Jacobi>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/numerics/cone_projection.hpp>

namespace ermine {
namespace {

/// A row whose cosine with d is negative by less than this is taken to lie on the cone's face: it is rounding.
constexpr double cosine_rounding = 1e-10;
/// The method ends after finitely many rounds, in practice under three for each column. This only stops a
/// cycle.
constexpr Index most_rounds_per_column = 100;

/// The rows with a positive multiplier u, as the columns of Q'R, where Q has orthonormal rows.
class ActiveRows {
 public:
  explicit ActiveRows(Index length)
      : q_(length, length), r_(Matrix::Zero(length, length)), multipliers_(length) {}

  /// The part of v that is orthogonal to the active rows. A second pass removes the first one's rounding.
  [[nodiscard]] Vector outside_part(Vector v) const {
    for (int pass = 0; pass < 2 && count_ > 0; ++pass) {
      v -= q_.topRows(count_).transpose() * (q_.topRows(count_) * v).eval();
    }
    return v;
  }

  void add(const Vector& row) {
    q_.row(count_) = outside_part(row).normalized();
    r_.row(count_).setZero();
    r_.col(count_).head(count_ + 1) = q_.topRows(count_ + 1) * row;
    multipliers_[count_++] = 0;
  }

  /// Moves the multipliers to those that make the sum shortest. A row whose own reaches 0 on the way leaves.
  void shorten(const Vector& point) {
    while (count_ > 0) {
      const auto triangle = r_.topLeftCorner(count_, count_).triangularView<Eigen::Upper>();
      const Vector best = -triangle.solve(Vector(q_.topRows(count_) * point));
      double share = 1;
      Index leaving = -1;
      for (Index k = 0; k < count_; ++k) {
        if (best[k] >= 0) continue;
        const double share_at_zero = multipliers_[k] / (multipliers_[k] - best[k]);
        if (share_at_zero > share) continue;
        share = share_at_zero;
        leaving = k;
      }
      multipliers_.head(count_) = ((1 - share) * multipliers_.head(count_) + share * best).cwiseMax(0);
      if (leaving < 0) return;
      remove(leaving);
    }
  }

 private:
  /// Closes the gap in R, and restores its triangle by rotations.
  void remove(Index place) {
    --count_;
    for (Index k = place; k < count_; ++k) {
      r_.col(k).head(count_ + 1) = r_.col(k + 1).head(count_ + 1);
      multipliers_[k] = multipliers_[k + 1];
    }
    for (Index k = place; k < count_; ++k) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(r_(k, k), r_(k + 1, k));
      r_.applyOnTheLeft(k, k + 1, rotation.adjoint());
      q_.applyOnTheLeft(k, k + 1, rotation.adjoint());
    }
  }

  Matrix q_;
  Matrix r_;
  Vector multipliers_;
  Index count_ = 0;
};

}  // namespace

Vector project_on_cone(const Matrix& rows, const Vector& point, double short_enough) {
  const Vector lengths = rows.rowwise().norm().cwiseMax(std::numeric_limits<double>::min());
  ActiveRows active(rows.cols());
  for (Index round = 0; round < most_rounds_per_column * (rows.cols() + 1); ++round) {
    check_interrupt();
    Vector nearest = active.outside_part(point);
    if (nearest.norm() < short_enough) return Vector::Zero(point.size());
    Index worst = 0;
    const double least_cosine = (rows * nearest.normalized()).cwiseQuotient(lengths).minCoeff(&worst);
    if (least_cosine >= -cosine_rounding) return nearest;
    active.add(rows.row(worst));
    active.shorten(point);
  }
  throw ComputeError("rounding hides whether the data are separable. Add a penalty, such as ridge");
}

}  // namespace ermine
