#include <ermine/numerics/lapack.hpp>
#include <ermine/problem/hessian_spectrum.hpp>

namespace ermine {

HessianSpectrum::HessianSpectrum(const Problem& problem, const Vector& z)
    : lambda_(ridge_strength(*problem.penalty).value()), eigenvalues_(Vector::Zero(problem.columns())) {
  Vector weights = problem.curvatures(z) / problem.weights.sum();
  Matrix turned;
  if (problem.columns() > problem.rows()) {
    root_ = weights.cwiseSqrt().asDiagonal() * problem.x();
    turned = root_.transpose();
    weights.setOnes(turned.rows());
  }
  const MatrixIn rows = root_.size() > 0 ? MatrixIn(turned) : MatrixIn(problem.x());
  const auto size = static_cast<int>(rows.cols());
  Matrix gram = weighted_gram(rows, weights);
  factor_ = Factor::of(rows, weights, Vector::Constant(size, lambda_), gram);
  if (!factor_ || LAPACKE_dsyev_2stage(LAPACK_COL_MAJOR, 'N', 'L', size, gram.data(), size,
                                       eigenvalues_.tail(size).data()) != 0) {
    throw ComputeError("the Hessian is singular, so it has no resolvent at 0. Add a ridge penalty");
  }
  // What is only rounding belongs to the point mass at lambda.
  constexpr double eigenvalue_rounding = 1e-13;  // relative to the largest; some hundreds of roundings
  eigenvalues_ =
      (eigenvalues_.array() > eigenvalue_rounding * eigenvalues_.maxCoeff()).select(eigenvalues_, 0).array() +
      lambda_;
}

Vector HessianSpectrum::solve(const Vector& right) const {
  if (root_.size() == 0) return factor_.value().solve(right);
  return (right - root_.transpose() * factor_.value().solve(root_ * right)) / lambda_;  // Woodbury's identity
}

}  // namespace ermine
