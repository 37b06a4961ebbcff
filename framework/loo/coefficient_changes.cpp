#include <ermine/loo/coefficient_changes.hpp>
#include <ermine/numerics/factor.hpp>

namespace ermine {

CoefficientChanges::CoefficientChanges(const Model& model, std::vector<Index> kept)
    : changes(Matrix::Constant(model.problem.rows(), std::ssize(kept), undefined)),
      most_moved(model.problem.rows(), -1),
      most_moved_by(Vector::Constant(model.problem.rows(), undefined)),
      largest_change(Vector::Zero(model.scaling.scale().size() + 1)),
      largest_from(largest_change.size(), -1),
      model_(model),
      kept_(std::move(kept)) {}

void CoefficientChanges::add(const DeletionBlock& block) {
  const Matrix user = model_.scaling.to_user(block.changes);
  changes(block.rows, Eigen::all) = user(Eigen::all, kept_);
  for (Index k = 0; k < user.rows() && model_.problem.penalised() > 0; ++k) {
    Index place = 0;
    if (block.changes.row(k).head(model_.problem.penalised()).cwiseAbs().maxCoeff(&place) == 0) continue;
    most_moved[block.rows[k]] = model_.scaling.kept()[place];
    most_moved_by[block.rows[k]] = user(k, model_.scaling.kept()[place]);
  }
  const std::lock_guard lock(mutex_);
  for (Index k = 0; k < user.rows(); ++k) {
    for (Index j = 0; j < user.cols(); ++j) {
      const double excess = std::abs(user(k, j)) - std::abs(largest_change[j]);
      if (excess < 0 || (excess == 0 && block.rows[k] > largest_from[j])) continue;
      largest_change[j] = user(k, j);
      largest_from[j] = block.rows[k];
    }
  }
}

ClassicalMeasures::ClassicalMeasures(const Model& model, const Vector& z, const Vector& leverage,
                                     const Matrix& changes) {
  const Problem& problem = model.problem;
  const auto rank = static_cast<double>(problem.columns());
  const double spare = static_cast<double>(problem.rows()) - rank;
  const Eigen::ArrayXd residuals = problem.weights.array().sqrt() * (problem.y - z).array();
  const Eigen::ArrayXd gaps = changes.col(0).array().isNaN().select(undefined, 1 - leverage.array());
  const double misfit = residuals.square().sum();
  const double variance =
      misfit > 1e-26 * problem.weights.dot(problem.y.cwiseAbs2()) && spare > 0 ? misfit / spare : undefined;
  // The residual variance without each row. If the other rows fit exactly, there is none to divide by.
  const Eigen::ArrayXd rest = variance * spare - residuals.square() / gaps;
  const Eigen::ArrayXd others =
      (rest > 1e-12 * misfit).select(rest / (spare > 1 ? spare - 1 : undefined), undefined);
  rstandard = residuals / (variance * gaps).sqrt();
  rstudent = residuals / (others * gaps).sqrt();
  dffits = rstudent.array() * (leverage.array() / gaps).sqrt();
  cooks_distance = rstandard.array().square() * leverage.array() / (gaps * rank);
  covratio = (others / variance).pow(rank) / gaps;
  Matrix roots = Matrix::Identity(problem.columns(), problem.columns());  // of (X'WX)^-1
  Factor::of(problem.x(), problem.weights, problem.on_penalised(0)).value().unwhiten(roots);
  const Vector spreads = model.scaling.to_user(roots).colwise().norm();
  dfbetas = -(others.rsqrt().matrix().asDiagonal() * changes * spreads.cwiseInverse().asDiagonal());
}

}  // namespace ermine
