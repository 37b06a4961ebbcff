#include <ermine/base/parallel.hpp>
#include <ermine/deletion/group_step.hpp>
#include <ermine/numerics/linear_system.hpp>

namespace ermine {
namespace {

/// An eigenvalue of I - S'S is known to about 1e-15. Below this it has too few digits to divide by.
constexpr double least_curvature = 1e-8;
constexpr Index groups_in_a_task = 256;

}  // namespace

GroupStep::GroupStep(const LocalModel& local, const std::vector<Index>& rows)
    : whitened_(local.whitened(rows, Eigen::all)),
      slopes_(local.slopes(rows)),
      curvatures_(local.curvatures(rows)) {
  if (whitened_.cols() == 0) return;
  const Matrix scaled = curvatures_.cwiseSqrt().asDiagonal() * whitened_;
  // S S' and S'S share their eigenvalues, so the smaller is taken. Axis k has the squared length values[k].
  const bool few_rows = scaled.rows() < scaled.cols();
  Matrix vectors = few_rows ? row_products(scaled) : weighted_gram(whitened_, curvatures_);
  const Vector values = diagonalise(vectors).value_or(Vector::Ones(vectors.rows())).cwiseMax(0);
  axes_ = few_rows ? Matrix(vectors * scaled) : Matrix(values.cwiseSqrt().asDiagonal() * vectors);
  const auto is_flat = 1 - values.array() < least_curvature;
  gains_ = is_flat.select(-values.array().inverse(), (1 - values.array()).inverse());
  flat_ = axes_.bottomRows(is_flat.count());
}

void GroupStep::precondition(Vector& v) const {
  if (axes_.size() > 0) v += axes_.transpose() * gains_.cwiseProduct(axes_ * v);
}

Vector GroupStep::first() const {
  Vector step = whitened_.transpose() * slopes_;
  precondition(step);
  return step;
}

Vector GroupStep::own_gradient(const Vector& v) const {
  return whitened_.transpose() * (slopes_ + curvatures_.cwiseProduct(whitened_ * v));
}

Vector one_step_without_groups(const LocalModel& local, const Groups& groups) {
  Vector predictions = local.z;
  if (local.whitened.cols() == 0) return predictions;
  parallel_blocks(std::ssize(groups), groups_in_a_task, [&](Index first, Index size) {
    for (Index g = first; g < first + size; ++g) {
      const GroupStep step(local, groups[g]);
      const Vector v = step.first();
      for (const Index i : groups[g]) {
        predictions[i] += step.flat().rows() > 0 ? undefined : local.whitened.row(i).dot(v);
      }
    }
  });
  return predictions;
}

Groups groups_among(const Groups& groups, const std::vector<Index>& kept, Index rows) {
  std::vector<Index> places(rows, -1);
  for (Index k = 0; k < std::ssize(kept); ++k) places[kept[k]] = k;
  Groups among;
  for (const std::vector<Index>& group : groups) {
    std::vector<Index> members;
    for (const Index i : group) {
      if (places[i] >= 0) members.push_back(places[i]);
    }
    if (!members.empty()) among.push_back(std::move(members));
  }
  return among;
}

}  // namespace ermine
