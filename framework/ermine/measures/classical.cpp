#include <ermine/measures/classical.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/problem/link.hpp>

namespace ermine {
namespace {

/// The other rows' misfit below this share of the whole is rounding: they fit exactly.
constexpr double exact_share = 1e-12;
constexpr Index deletions_in_a_block = 32;

/// Each change in the user's units, negated, over the root of its coefficient's entry of M^-1.
Matrix scaled_changes(const Model& model, const Factor& factor, const Matrix& changes) {
  Matrix roots = Matrix::Identity(changes.cols(), changes.cols());
  factor.unwhiten(roots);
  const Vector spreads = model.scaling.to_user(roots).colwise().norm();
  return -model.scaling.to_user(changes) * spreads.cwiseInverse().asDiagonal();
}

ClassicalMeasures of_least_squares(const Model& model, const Vector& z, const Eigen::ArrayXd& leverage,
                                   const Matrix& changes) {
  const Problem& problem = model.problem;
  const auto rank = static_cast<double>(problem.columns());
  const double spare = static_cast<double>(problem.rows()) - rank;
  const Eigen::ArrayXd residuals = problem.weights.array().sqrt() * (problem.y - z).array();
  const Eigen::ArrayXd gaps = 1 - leverage;
  const double misfit = misfit_of(problem, z);
  const double variance = spare > 0 ? misfit / spare : undefined;
  // The residual variance without each row.
  const Eigen::ArrayXd rest = variance * spare - residuals.square() / gaps;
  const Eigen::ArrayXd others =
      (rest > exact_share * misfit).select(rest / (spare > 1 ? spare - 1 : undefined), undefined);
  ClassicalMeasures found{residuals / (variance * gaps).sqrt(), residuals / (others * gaps).sqrt()};
  found.dffits = found.rstudent.array() * (leverage / gaps).sqrt();
  found.cooks_distance = found.rstandard.array().square() * leverage / (gaps * rank);
  found.covratio = (others / variance).pow(rank) / gaps;
  const Factor factor = Factor::of(problem.x(), problem.weights, problem.on_penalised(0)).value();
  found.dfbetas = others.rsqrt().matrix().asDiagonal() * scaled_changes(model, factor, changes);
  return found;
}

/// Twice the rise of the summed loss of all rows under each change. That takes a pass for each, so on very tall
/// data, where the changes are tiny, `forms` stands in: it is the same to second order.
Vector rises_in_deviance(const Problem& problem, const Vector& z, const Matrix& changes, const Vector& forms) {
  if (very_tall(problem)) return forms;
  Vector before(z.size());
  problem.loss->value(in(z), in(problem.y), out(before));
  Vector rises(changes.rows());
  parallel_blocks(changes.rows(), deletions_in_a_block, [&](Index first, Index size) {
    const Matrix moves = changes.middleRows(first, size) * problem.x().transpose();
    Vector after(z.size());
    for (Index k = 0; k < size; ++k) {
      problem.loss->value(in(Vector(z + moves.row(k).transpose())), in(problem.y), out(after));
      rises[first + k] = 2 * problem.weights.dot(after - before);
    }
  });
  return rises;
}

}  // namespace

bool has_classical_measures(const Problem& problem) {
  const Link link = link_of(*problem.loss);
  return is_least_squares(problem) ||
         (ridge_strength(*problem.penalty) == 0 && (link == Link::log || link == Link::logit));
}

ClassicalMeasures classical_measures(const Model& model, const RowMeasures& measures, const Matrix& changes,
                                     double weight_unit) {
  const Vector z = model.problem.x() * measures.w;
  const Eigen::ArrayXd leverage = changes.col(0).array().isNaN().select(undefined, measures.deletions.leverage);
  if (is_least_squares(model.problem)) return of_least_squares(model, z, leverage, changes);

  Problem problem = model.problem;
  problem.weights *= weight_unit;
  const Vector curvatures = problem.curvatures(z);
  const Factor factor = Factor::of(problem.x(), curvatures, problem.on_penalised(0)).value();
  const auto deviances = [&](const Vector& predictions) {
    return Eigen::ArrayXd(2 *
                          problem.weights.cwiseProduct(excess_losses(*problem.loss, predictions, problem.y)));
  };
  const Eigen::ArrayXd signs = -problem.slopes(z).array().sign();
  const Vector forms = factor.quadratic_forms(changes);
  const Eigen::ArrayXd falls =
      deviances(measures.prediction) - rises_in_deviance(problem, z, changes, forms).array();
  return {signs * (deviances(z) / (1 - leverage)).sqrt(),
          signs * falls.abs().sqrt(),
          (z - measures.prediction).array() * (curvatures.array() / leverage).sqrt(),
          forms / static_cast<double>(problem.columns()),
          {},
          scaled_changes(model, factor, changes)};
}

}  // namespace ermine
