#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/numerics/linear_system.hpp>
#include <ermine/problem/local_model.hpp>
#include <ermine/problem/prox_jacobian.hpp>

namespace ermine {

std::optional<LocalModel> LocalModel::at(const Problem& problem, const Vector& z, const MatrixIn& x,
                                         const Vector& ridge, Matrix gram) {
  // Room for the rows, their whitened copy and work space; and for the Hessian, its factor and work space.
  constexpr double row_copies = 3.5;
  constexpr int hessian_copies = 3;
  require_memory(
      row_copies * static_cast<double>(x.size()) + hessian_copies * square(static_cast<double>(x.cols())), "",
      "the factorised Hessian with its whitened rows");
  Vector curvatures = problem.curvatures(z);
  auto factor = Factor::of(x, curvatures, ridge, std::move(gram));
  if (!factor) return std::nullopt;
  Matrix whitened(x.rows(), x.cols());
  Vector reach(x.rows());
  constexpr int block_rows = 1024;  // enough for the triangular solve to run at the speed of a matrix product
  parallel_blocks(x.rows(), block_rows, [&](Index first, Index size) {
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
  // The prox's Jacobian is taken at w - step * gradient, which should lie well away from the prox's kinks. Too
  // short a step leaves the zero coefficients next to a kink, and too long a one, relative to its size, the
  // others. `balanced` is the step that moves w by about its own size.
  const Vector gradient = problem.x().transpose() * problem.slopes(z) / problem.weights.sum();
  const double balanced =
      w.head(problem.penalised()).lpNorm<Eigen::Infinity>() / gradient.lpNorm<Eigen::Infinity>();
  constexpr int below_balanced = 10;
  constexpr int beyond_precise = 10;  // a longer step would cost the prox more than one further digit
  const double step =
      std::min(balanced > 0 ? balanced / below_balanced : infinity, beyond_precise * precise_step(problem, w));
  ProxJacobian jacobian(problem, w - step * gradient, step);
  const std::optional<Vector> values = diagonalise(jacobian.matrix);
  if (!values) return std::nullopt;
  // The eigenvalues lie between 0 and 1. At 0, up to the error of the prox's derivative, the penalty holds the
  // direction fixed.
  constexpr double least_free_eigenvalue = 1e-7;
  const Index rank = (values->array() > least_free_eigenvalue).count();
  // An eigenvalue's rounding must not pass for curvature, or a flat direction would be missed.
  const Eigen::ArrayXd bends = values->tail(rank).array().inverse() - 1;
  constexpr double bend_rounding = 1e-13;
  const Vector ridge = problem.weights.sum() / step * (bends > bend_rounding).select(bends, 0);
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
