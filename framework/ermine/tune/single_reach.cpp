#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/numerics/lapack.hpp>
#include <ermine/tune/single_reach.hpp>

namespace ermine {

std::optional<SingleReach> SingleReach::of(const Problem& problem) {
  // With fewer, the products that it speeds up are a small part of tuning.
  constexpr int fewest_columns = 300;
  if (!ridge_strength(*problem.penalty) || problem.columns() < fewest_columns) return std::nullopt;
  constexpr double matrix_copies = 1.5;  // the rows, and a copy at half their size
  require_memory(
      matrix_copies * static_cast<double>(problem.x().size()) + square(static_cast<double>(problem.columns())),
      "", "a single-precision copy of the rows");
  return SingleReach(problem);
}

SingleReach::SingleReach(const Problem& problem)
    : problem_(problem), rows_(problem.rows(), problem.columns()) {}

std::optional<Vector> SingleReach::reach(const Vector& curvatures, double lambda) {
  const auto n = static_cast<int>(rows_.rows());
  const auto d = static_cast<int>(rows_.cols());
  if (!(curvatures.maxCoeff() > 0)) return std::nullopt;
  // A row without curvature gets too little to matter, so that its leverage still tells its reach.
  constexpr double least_curvature = 1e-14;  // relative to the greatest
  const Vector weights = curvatures.cwiseMax(least_curvature * curvatures.maxCoeff());
  const Vector ridge = problem_.on_penalised(lambda * problem_.weights.sum());
  // Columns are scaled so that M's diagonal is about 1.
  const Vector scale =
      (weights.sum() * problem_.features->rms().cwiseAbs2() + ridge).cwiseSqrt().cwiseInverse();
  constexpr int rows_per_copy = 256;  // enough work to repay handing a block to a thread
  parallel_blocks(n, rows_per_copy, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i)
      rows_.row(i) =
          (std::sqrt(weights[i]) * problem_.x().row(i).cwiseProduct(scale.transpose())).cast<float>();
  });
  MatrixOf<float> upper = ridge.cwiseProduct(scale.cwiseAbs2()).cast<float>().asDiagonal();
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasTrans, d, n, 1, rows_.data(), d, 1, upper.data(), d);
  // The relative error of a reach is about epsilon times the diagonal's size times |M^-1|.
  const float diagonal = std::max(1.0F, upper.diagonal().maxCoeff());
  float reciprocal = 0;
  if (LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'L', d, upper.data(), d) != 0) return std::nullopt;
  LAPACKE_spocon(LAPACK_COL_MAJOR, 'L', d, upper.data(), d, diagonal, &reciprocal);
  constexpr double least_reciprocal_condition = 1e-3;  // of single precision's seven digits, this leaves four
  if (!(reciprocal > least_reciprocal_condition)) return std::nullopt;
  Vector leverage(n);
  // Enough for the triangular solve to run at the speed of a matrix product.
  constexpr int rows_per_solve = 1024;
  parallel_blocks(n, rows_per_solve, [&](Index first, Index size) {
    cblas_strsm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, static_cast<int>(size), d, 1,
                upper.data(), d, rows_.row(first).data(), d);
    leverage.segment(first, size) = rows_.middleRows(first, size).rowwise().squaredNorm().cast<double>();
  });
  const double greatest = leverage.maxCoeff<Eigen::PropagateNaN>();
  // If even the greatest is smaller, the others may have underflowed.
  constexpr double least_leverage = 1e-12;
  constexpr double most_leverage = 0.99;  // scores divide by 1 - leverage, which here loses two digits
  if (!(greatest > least_leverage && greatest < most_leverage)) return std::nullopt;
  return leverage.cwiseQuotient(weights);
}

}  // namespace ermine
