#include <algorithm>

#include <ermine/deletion/deleted_gradients.hpp>

namespace ermine {

DeletedGradients::DeletedGradients(const DeletionJob& job, const LocalModel& local)
    : problem_(job.problem), w_(job.w), local_(local), whole_(problem_.x().transpose() * local.slopes) {
  if (!is_quadratic(*problem_.loss) || problem_.rows() < problem_.columns()) return;
  hessian_ = weighted_gram(problem_.x(), local.curvatures);
  symmetrise(hessian_);
}

Matrix DeletedGradients::at_fit(const std::vector<Index>& deleted) const {
  Matrix sums(std::ssize(deleted), problem_.columns());
  for (Index k = 0; const Index i : deleted)
    sums.row(k++) = whole_.transpose() - local_.slopes[i] * problem_.x().row(i);
  return sums;
}

Matrix DeletedGradients::at(const Matrix& points, const std::vector<Index>& deleted,
                            const Observer& observe) const {
  if (hessian_.size() > 0) {
    const Matrix changes = points.rowwise() - w_.transpose();
    Matrix sums = at_fit(deleted);
    sums.noalias() += changes * hessian_;
    for (Index k = 0; k < sums.rows(); ++k) {
      const auto own = problem_.x().row(deleted[k]);
      sums.row(k) -= local_.curvatures[deleted[k]] * own.dot(changes.row(k)) * own;
    }
    return sums;
  }
  constexpr Index tile_rows = 1024;  // enough for fast products, and a tile's predictions stay small
  const bool observed = observe && !is_quadratic(*problem_.loss);
  Matrix sums = Matrix::Zero(points.rows(), points.cols());
  Matrix values;  // a tile's predictions, and then their slopes
  Vector slopes;
  for (Index first = 0; first < problem_.rows(); first += tile_rows) {
    const Index size = std::min(tile_rows, problem_.rows() - first);
    values.noalias() = points * problem_.x().middleRows(first, size).transpose();
    slopes.resize(size);
    for (Index k = 0; k < points.rows(); ++k) {
      const In z(values.row(k).data(), size);
      if (observed) observe(k, first, z);
      problem_.slopes_from(first, z, out(slopes));
      values.row(k) = slopes;
      if (deleted[k] >= first && deleted[k] < first + size) values(k, deleted[k] - first) = 0;
    }
    sums.noalias() += values * problem_.x().middleRows(first, size);
    check_interrupt();
  }
  return sums;
}

}  // namespace ermine
