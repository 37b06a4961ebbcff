

#include <ermine/infer/debias.hpp>
#include <ermine/numerics/factor.hpp>

namespace ermine {

KnownPrecision::KnownPrecision(const Problem& problem, Matrix covariance) {
  const auto x = problem.x().leftCols(problem.penalised());
  if (covariance.cols() == 1) {  // a diagonal
    diagonal = covariance.col(0).cwiseInverse();
    turned = x * diagonal.asDiagonal();
    return;
  }
  if (!invert_in_place(covariance)) throw ComputeError("the covariance is singular. Remove redundant features");
  diagonal = covariance.diagonal();
  turned.noalias() = x * covariance;
}

Debiased debias_as_published(const KnownPrecision& precision, const Response& response) {
  return {precision.turned.transpose() * response.psi / response.trace(),
          precision.diagonal.cwiseSqrt() * response.psi.norm() / response.trace()};
}

Debiased debias_known(const KnownPrecision& precision, const Response& response) {
  const Vector traces =
      column_squares(precision.turned, in(response.diagonal)).cwiseQuotient(precision.diagonal);
  return {(precision.turned.transpose() * response.psi).cwiseQuotient(traces),
          column_squares(precision.turned, in(response.psi.cwiseAbs2())).cwiseSqrt().cwiseQuotient(traces)};
}

std::optional<Debiased> debias_projected(const Problem& problem, const Response& response) {
  const std::optional<Factor> factor =
      Factor::of(problem.x(), Vector::Ones(problem.rows()), problem.on_penalised(0));
  if (!factor) return std::nullopt;
  Matrix basis = problem.x();
  factor->whiten(basis);
  Matrix damped = response.damp(basis);
  const double trace_outside = response.trace() - response.forms(basis, damped).sum();  // tr (I - P) W
  const double outside =
      (response.psi - basis * (basis.transpose() * response.psi)).squaredNorm();  // |(I - P) psi|^2
  factor->unwhiten(basis);
  factor->unwhiten(damped);
  const auto duals = basis.leftCols(problem.penalised());  // X G, with G = (X'X)^-1
  const Eigen::ArrayXd spreads = column_squares(duals);    // G_jj
  const Eigen::ArrayXd pulls = duals.transpose() * response.psi;
  const auto spare = static_cast<double>(problem.rows() - problem.columns());
  Debiased result;
  if (is_least_squares(problem)) {
    result = {Vector::Zero(pulls.size()), (spreads * outside / spare).sqrt() / response.curvatures[0], spare};
  } else {
    const Eigen::ArrayXd traces =
        trace_outside + response.forms(duals, damped.leftCols(duals.cols())).array() / spreads;
    result = {(spare + 1) * pulls / traces,
              ((spare + 1) * (spreads * outside + pulls.square())).sqrt() / traces};
  }
  result.noise_power =
      (result.standard_error.array().square() / spreads).sum() / static_cast<double>(problem.rows());
  return result;
}

Vector xi_scores(const KnownPrecision& precision, const Response& response, const Vector& errors) {
  const Eigen::ArrayXd own = precision.diagonal;
  const Eigen::ArrayXd variances =
      column_squares(precision.turned).array() / own.square() / static_cast<double>(response.psi.size());
  const Eigen::ArrayXd pulls = (precision.turned.transpose() * response.psi).array() / own;
  return own.sqrt() * (pulls + variances * response.trace() * errors.array()) / response.psi.norm();
}

double index_scale(const Problem& problem, const Fit& fitted, const KnownPrecision& precision,
                   const Response& response) {
  const auto n = static_cast<double>(problem.rows());
  const double v = response.trace() / n;
  const Vector pull = problem.x().leftCols(problem.penalised()).transpose() * response.psi / n;
  Vector unseen =
      fitted.z - response.df / response.trace() * response.psi;  // about the leave-one-out predictions
  if (problem.intercept()) unseen.array() -= unseen.mean();
  const double squared =
      pull.dot(precision.turned.transpose() * response.psi) / n + 2 * v * pull.dot(fitted.w.head(pull.size())) +
      (v * v * unseen.squaredNorm() - static_cast<double>(pull.size()) / n * response.psi.squaredNorm()) / n;
  return squared > 0 ? std::sqrt(squared) / v : undefined;
}

}  // namespace ermine
