#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/numerics/lapack.hpp>
#include <ermine/tune/single_reach.hpp>

namespace ermine {

std::optional<SingleReach> SingleReach::of(const Problem& problem) {
  if (!ridge_strength(*problem.penalty) || problem.columns() < 300) return std::nullopt;
  require_memory(1.5 * static_cast<double>(problem.x().size()) + square(static_cast<double>(problem.columns())),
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
  const Vector weights = curvatures.cwiseMax(1e-14 * curvatures.maxCoeff());
  const Vector ridge = problem_.on_penalised(lambda * problem_.weights.sum());
  // Columns are scaled so that M's diagonal is about 1.
  const Vector scale =
      (weights.sum() * problem_.features->rms().cwiseAbs2() + ridge).cwiseSqrt().cwiseInverse();
  parallel_blocks(n, 256, [&](Index first, Index size) {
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
  if (!(reciprocal > 1e-3)) return std::nullopt;
  Vector leverage(n);
  parallel_blocks(n, 1024, [&](Index first, Index size) {
    cblas_strsm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, static_cast<int>(size), d, 1,
                upper.data(), d, rows_.row(first).data(), d);
    leverage.segment(first, size) = rows_.middleRows(first, size).rowwise().squaredNorm().cast<double>();
  });
  const double greatest = leverage.maxCoeff<Eigen::PropagateNaN>();
  if (!(greatest > 1e-12 && greatest < 0.99)) return std::nullopt;  // smaller ones may have underflowed
  return leverage.cwiseQuotient(weights);
}

}  // namespace ermine
