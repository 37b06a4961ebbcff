
#include <ermine/base/parallel.hpp>
#include <ermine/deletion/additions.hpp>
#include <ermine/deletion/sweeps.hpp>

namespace ermine {
namespace {

Vector by_refit(const Problem& problem, const Vector& w, const MatrixIn& row, double label) {
  Matrix x(problem.rows() + 1, problem.columns());
  x << problem.x(), row;
  Problem larger{std::make_shared<Features>(std::move(x), problem.intercept()), Vector(problem.rows() + 1),
                 Vector(problem.rows() + 1), problem.loss, problem.penalty};
  larger.y << problem.y, label;
  larger.weights << problem.weights, 1;
  return fit(larger, to_rounding, w).w - w;
}

}  // namespace

Matrix additions(const Problem& problem, const Fit& polished, const Matrix& x, const Vector& y) {
  const double ridge = ridge_strength(*problem.penalty).value() * (problem.weights.sum() + 1);
  std::optional<LocalModel> local =
      LocalModel::at(problem, polished.z, problem.x(), problem.on_penalised(ridge));
  if (!local)
    throw ComputeError("the fit is not unique, so adding a row has no defined effect. Use a smooth loss");
  DeletionModel model({problem, polished.w, polished.z}, std::move(*local));
  model.offer(x, x * polished.w, y);
  const auto sweeper = smooth_sweeper(model);
  Matrix changes(x.rows(), x.cols());
  constexpr int block_rows = 256;  // enough for fast products, and the block's tracks stay small
  parallel_blocks(x.rows(), block_rows, [&](Index first, Index size) {
    std::vector<Index> rows = index_range(size, problem.rows() + first);
    // The estimate of the error does not see the added row's own curvature change, so it is held to less.
    constexpr int stricter = 30;
    const std::vector<Track> tracks = sweeper->solve(rows, deletion_tolerance / stricter);
    for (Index k = 0; k < size; ++k) changes.row(first + k) = tracks[k].v;
    model.local().factor.unwhiten(changes.middleRows(first, size));
    for (Index k = first; k < first + size; ++k) {
      if (tracks[k - first].state != Track::State::solved)
        changes.row(k) = by_refit(problem, polished.w, x.row(k), y[k]);
    }
  });
  return changes;
}

}  // namespace ermine
