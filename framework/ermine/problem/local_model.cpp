#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/numerics/linear_system.hpp>
#include <ermine/problem/local_model.hpp>
#include <ermine/problem/prox_jacobian.hpp>

namespace ermine {

std::optional<LocalModel> LocalModel::at(const Problem& problem, const Vector& z, const MatrixIn& x,
                                         const Vector& ridge, Matrix gram) {
  require_memory(3.5 * static_cast<double>(x.size()) + 3 * square(static_cast<double>(x.cols())), "",
                 "the factorised Hessian with its whitened rows");
  Vector curvatures = problem.curvatures(z);
  auto factor = Factor::of(x, curvatures, ridge, std::move(gram));
  if (!factor) return std::nullopt;
  Matrix whitened(x.rows(), x.cols());
  Vector reach(x.rows());
  parallel_blocks(x.rows(), 1024, [&](Index first, Index size) {
    auto rows = whitened.middleRows(first, size);
    rows = x.middleRows(first, size);
    factor->whiten(rows);
    reach.segment(first, size) = rows.rowwise().squaredNorm();
  });
  return LocalModel{z,
                    problem.slopes(z),
                    std::move(curvatures),
                    ridge.size() > 0 ? ridge[0] : 0,
                    std::move(*factor),
                    std::move(whitened),
                    std::move(reach)};
}

std::vector<Index> support_of(const Problem& problem, const Vector& w) {
  std::vector<Index> support;
  for (Index j = 0; j < w.size(); ++j) {
    if (w[j] != 0 || j >= problem.penalised()) support.push_back(j);
  }
  return support;
}

std::optional<LocalModel> LocalModel::active(const Problem& problem, const Vector& w, const Vector& z) {
  const auto weights = problem.penalty->elastic();
  if (!weights) return from_jacobian(problem, w, z);
  const double ridge = weights->l2 * problem.weights.sum();
  if (weights->l1 > 0) {
    const std::vector<Index> support = support_of(problem, w);
    return at(problem, z, columns_of(problem.x(), support), problem.on_penalised(ridge)(support));
  }
  const Problem own = problem.features->wide() ? problem.narrowed() : problem;
  return at(own, z, own.x(), own.on_penalised(ridge));
}

std::optional<LocalModel> LocalModel::from_jacobian(const Problem& problem, const Vector& w, const Vector& z) {
  // A step that moves w by about its own size keeps the argument as far as can be from the prox's kinks.
  const Vector gradient = problem.x().transpose() * problem.slopes(z) / problem.weights.sum();
  const double balanced =
      w.head(problem.penalised()).lpNorm<Eigen::Infinity>() / gradient.lpNorm<Eigen::Infinity>();
  const double step = std::min(balanced > 0 ? balanced / 10 : infinity, 10 * precise_step(problem, w));
  ProxJacobian jacobian(problem, w - step * gradient, step);
  const std::optional<Vector> values = diagonalise(jacobian.matrix);
  if (!values) return std::nullopt;
  const Index rank = (values->array() > 1e-7).count();
  // An eigenvalue's rounding must not pass for curvature, or a flat direction would be missed.
  const Eigen::ArrayXd bends = values->tail(rank).array().inverse() - 1;
  const Vector ridge = problem.weights.sum() / step * (bends > 1e-13).select(bends, 0);
  const auto basis = jacobian.matrix.bottomRows(rank);
  Matrix columns(problem.rows(), rank);
  if (rank > 0) columns.noalias() = columns_of(problem.x(), jacobian.active) * basis.transpose();
  std::optional<LocalModel> local = at(problem, z, columns, ridge);
  if (local) {
    local->directions.setZero(problem.columns(), rank);
    local->directions(jacobian.active, Eigen::all) = basis.transpose();
  }
  return local;
}

}  // namespace ermine
