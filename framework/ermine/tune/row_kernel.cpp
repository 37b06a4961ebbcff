#include <ermine/base/memory.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/tune/row_kernel.hpp>

namespace ermine {

std::optional<RowKernel> RowKernel::of(const Problem& problem) {
  // By the header's counts of operations, the kernel is the quicker way unless rows well outnumber columns.
  constexpr int ratio_columns = 5;  // it is used up to 6 rows for every 5 columns
  constexpr int ratio_rows = 6;
  if (!ridge_strength(*problem.penalty) || ratio_columns * problem.rows() > ratio_rows * problem.penalised())
    return std::nullopt;
  require_memory(2 * square(static_cast<double>(problem.rows())), "", "the rows' products");
  return RowKernel(problem);
}

RowKernel::RowKernel(const Problem& problem)
    : products_(row_products(problem.x().leftCols(problem.penalised()))),
      total_weight_(problem.weights.sum()),
      intercept_(problem.intercept()) {}

// With s the roots of the curvatures and R'R = A = diag(s) K diag(s) + ridge, row i's leverage is
//
//     1 - ridge (A^-1)_ii = (s_i^2 K_ii - sum_{j < i} R_ji^2) / R_ii^2 - ridge sum_{j > i} (R^-1)_ij^2.
//
// On the right, every term has the factor s_i^2, so a row with hardly any curvature keeps its digits.
std::optional<Vector> RowKernel::reach(const Vector& curvatures, double lambda) const {
  const double ridge = lambda * total_weight_;
  const double trace = curvatures.dot(products_.diagonal());
  // The trace bounds A's largest eigenvalue, so this keeps A's condition number below 1e7, and about nine
  // digits in the result.
  constexpr double least_ridge = 1e-7;
  if (!(trace > 0 && ridge > least_ridge * trace)) return std::nullopt;
  // This fraction of the greatest curvature is too little to matter, but it can be divided by at the end.
  constexpr double least_curvature = 1e-30;
  const Vector roots = curvatures.cwiseMax(least_curvature * curvatures.maxCoeff()).cwiseSqrt();
  Matrix upper = roots.asDiagonal() * products_ * roots.asDiagonal();
  Vector leverage = upper.diagonal();
  upper.diagonal().array() += ridge;
  if (!cholesky_in_place(upper)) return std::nullopt;
  const auto after_diagonal = [&](Index i) { return upper.row(i).tail(upper.rows() - i - 1); };
  for (Index i = 0; i < upper.rows(); ++i)
    leverage.tail(upper.rows() - i - 1) -= after_diagonal(i).cwiseAbs2().transpose();
  invert_triangle(upper);
  for (Index i = 0; i < upper.rows(); ++i)
    leverage[i] = leverage[i] * square(upper(i, i)) - ridge * after_diagonal(i).squaredNorm();
  if (intercept_) {  // it adds one direction, whose Schur complement is ridge s' A^-1 s
    const Vector half = upper.transpose().triangularView<Eigen::Lower>() * roots;
    const Vector solved = upper.triangularView<Eigen::Upper>() * half;
    leverage += ridge / half.squaredNorm() * solved.cwiseAbs2();
  }
  return leverage.cwiseQuotient(roots.cwiseAbs2());
}

}  // namespace ermine
