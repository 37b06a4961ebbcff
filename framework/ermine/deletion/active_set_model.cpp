#include <ermine/base/memory.hpp>
#include <ermine/deletion/active_set_model.hpp>
#include <ermine/numerics/linear_system.hpp>

namespace ermine {

ActiveSetModel::ActiveSetModel(const Problem& problem, std::vector<Index> support, LocalModel local)
    : problem_(problem),
      support_(std::move(support)),
      in_support_(problem.columns()),
      local_(std::move(local)),
      ridge_(problem.penalty->elastic()->l2 * problem.weights.sum()) {
  constexpr int matrix_copies = 4;  // the rows, the whitened rows, `columns_` and `vectors_`
  require_memory(matrix_copies * static_cast<double>(problem.x().size()), "",
                 "following deletions across the active set");
  const Vector roots = local_.curvatures.cwiseSqrt();
  constexpr double least_total_curvature = 1e-3;  // keeps the units positive where no row has curvature
  units_ =
      (std::max(local_.curvatures.sum(), least_total_curvature) * problem.features->rms().array().square() +
       ridge_)
          .sqrt();
  columns_ = units_.cwiseInverse().asDiagonal() * problem.x().transpose() * roots.asDiagonal();
  vectors_.setZero(problem.columns(), std::ssize(support_));
  if (support_.empty()) return;
  vectors_.noalias() = columns_ * Matrix(roots.asDiagonal() * local_.whitened);
  Matrix held = units_(support_).asDiagonal();
  local_.factor.whiten(held);
  vectors_(support_, Eigen::all) = held;
  for (const Index k : support_) in_support_[k] = 1;
}

bool ActiveSetModel::solve(const Events& events, const Vector& w, const Vector& signs, const Vector& gradient,
                           MatrixOut whitened, MatrixOut step) const {
  const Index rows = std::ssize(events.rows);
  const Index held = std::ssize(events.held);
  const Index outside = std::ssize(events.outside);
  const Index count = rows + held + outside;
  whitened = -whitened;
  if (count == 0) return true;
  Matrix stack(count, whitened.cols());
  for (Index k = 0; k < rows; ++k) stack.row(k) = local_.whitened.row(events.rows[k]);
  for (Index k = 0; k < held + outside; ++k)
    stack.row(rows + k) = vectors_.row(k < held ? events.held[k] : events.outside[k - held]);
  Matrix system = row_products(stack);
  Vector right = stack.size() > 0 ? Vector(stack * whitened.transpose()) : Vector::Zero(count);

  Matrix entering(outside, columns_.cols());
  for (Index k = 0; k < outside; ++k) entering.row(k) = columns_.row(events.outside[k]);
  const Vector units = units_(events.outside);
  const Matrix crossed = problem_.x()(events.rows, events.outside) * units.cwiseInverse().asDiagonal();
  system.bottomRightCorner(outside, outside) -= row_products(entering);
  system.diagonal().tail(outside) -= ridge_ * units.array().square().inverse().matrix();
  system.topRightCorner(rows, outside) -= crossed;
  system.bottomLeftCorner(outside, rows) -= crossed.transpose();
  right.segment(rows, held) += w(events.held).cwiseProduct(units_(events.held));
  right.tail(outside) += gradient(events.outside).cwiseQuotient(units);
  for (Index k = 0; k < rows; ++k) {
    system.row(k) *= events.curvature_changes[k];
    right[k] *= events.curvature_changes[k];
    system(k, k) += 1;
  }
  for (Index k = 0; k < outside; ++k) {
    if (signs[events.outside[k]] != 0) continue;
    system.row(rows + held + k) = Vector::Unit(count, rows + held + k);
    right[rows + held + k] = -w[events.outside[k]] * units[k];
  }
  // A worse system leaves under five digits, and may mean that the deletion has no unique fit. The row then
  // goes to a refit.
  constexpr double least_reciprocal_condition = 1e-11;
  const std::optional<Vector> solution =
      solve_system(std::move(system), std::move(right), least_reciprocal_condition);
  if (!solution) return false;
  if (stack.size() > 0) whitened -= solution->transpose() * stack;
  step(0, events.outside) = solution->tail(outside).cwiseQuotient(units).transpose();
  return true;
}

}  // namespace ermine
