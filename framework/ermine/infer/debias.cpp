

#include <ermine/infer/debias.hpp>
#include <ermine/numerics/factor.hpp>

namespace ermine {

namespace {

/// Q' W Q for the orthonormal Q = X R^-1. Forming Q is slower, and only ill-conditioned columns need it.
Matrix whitened_form(const Problem& problem, const Factor& factor, const Response& response) {
  if (!factor.well_conditioned()) {
    Matrix basis = problem.x();
    factor.whiten(basis);
    return response.form(basis);
  }
  Matrix form = response.form_of_features(problem);
  factor.whiten(form);
  form.transposeInPlace();
  factor.whiten(form);
  return form;
}

}  // namespace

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
  const Vector fitted = factor->solve(problem.x().transpose() * response.psi);  // G X' psi, with G = (X'X)^-1
  const Eigen::ArrayXd pulls = fitted.head(problem.penalised());
  const double outside = (response.psi - problem.x() * fitted).squaredNorm();  // |(I - P) psi|^2
  Matrix roots = Matrix::Identity(problem.penalised(), problem.columns());     // rows of R^-1
  factor->whiten(roots);
  const Eigen::ArrayXd spreads = roots.rowwise().squaredNorm();  // G_jj
  const auto spare = static_cast<double>(problem.rows() - problem.columns());
  Debiased result;
  if (is_least_squares(problem)) {
    result = {Vector::Zero(pulls.size()), (spreads * outside / spare).sqrt() / response.curvatures[0], spare};
  } else {
    const Matrix form = whitened_form(problem, *factor, response);
    const Eigen::ArrayXd own = Matrix(roots * form).cwiseProduct(roots).rowwise().sum();  // z' W z
    const Eigen::ArrayXd traces = response.trace() - form.trace() + own / spreads;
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
