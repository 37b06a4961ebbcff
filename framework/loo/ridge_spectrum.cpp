#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/loo/ridge_spectrum.hpp>
#include <ermine/numerics/linear_system.hpp>

namespace ermine {
namespace {

/// row.linear and row^2.quadratic
ERMINE_VECTORISED std::pair<double, double> row_sums(const double* row, In linear, In quadratic) {
  double first = 0;
  double second = 0;
#pragma omp simd reduction(+ : first, second)
  for (std::size_t j = 0; j < linear.size(); ++j) {
    first += row[j] * linear[j];
    second += row[j] * row[j] * quadratic[j];
  }
  return {first, second};
}

}  // namespace

std::optional<RidgeSpectrum> RidgeSpectrum::of(const Problem& problem) {
  if (!is_quadratic(*problem.loss) || !ridge_strength(*problem.penalty) || !problem.equal_weights() ||
      problem.penalised() == 0) {
    return std::nullopt;
  }
  const Vector zero = Vector::Zero(problem.rows());
  const Vector curvatures = problem.curvatures(zero);
  if (!(curvatures.array() == curvatures[0]).all() || !(curvatures[0] > 0)) return std::nullopt;
  const auto x = problem.x().leftCols(problem.penalised());
  const bool wide = x.cols() > x.rows();
  require_memory(
      2 * static_cast<double>(x.size()) + 3 * square(static_cast<double>(std::min(x.rows(), x.cols()))), "",
      "the rows' principal components");
  Matrix vectors = wide ? row_products(x) : weighted_gram(x, Vector::Ones(x.rows()));
  // Scaling has centred a whole model's columns, but not those of some of its rows.
  const double mean_share = problem.intercept() ? 1 / static_cast<double>(x.rows()) : 0;
  const Vector means = x.transpose() * Vector::Constant(x.rows(), mean_share);
  if (wide) {
    const Vector along = x * means;
    vectors.array() += means.squaredNorm();
    (vectors.colwise() -= along).rowwise() -= along.transpose();
  } else {
    vectors -= static_cast<double>(x.rows()) * means * means.transpose();
  }
  const std::optional<Vector> values = diagonalise(vectors);
  if (!values) return std::nullopt;

  RidgeSpectrum spectrum;
  spectrum.total_weight_ = problem.weights.sum();
  spectrum.curvature_ = curvatures[0];
  const Vector targets = -problem.slopes(zero) / spectrum.curvature_;
  spectrum.mean_share_ = mean_share;
  spectrum.constant_ = spectrum.mean_share_ * targets.sum();
  // Centring leaves an eigenvalue of 0 along the constant, whose rounding would count that direction twice.
  spectrum.values_ = (values->array() > 16 * epsilon * values->maxCoeff()).select(*values, 0);
  if (wide) {
    spectrum.components_ = vectors.transpose() * spectrum.values_.cwiseSqrt().asDiagonal();
  } else {
    spectrum.components_.noalias() = x * vectors.transpose();
    spectrum.components_.rowwise() -= (vectors * means).eval().transpose();
  }
  spectrum.projected_ = spectrum.components_.transpose() * (targets.array() - spectrum.constant_).matrix();
  return spectrum;
}

RidgeSpectrum::Smoothed RidgeSpectrum::at(double lambda) const {
  const Vector inverse = (values_.array() + ridge_of(lambda)).inverse();
  const Vector coordinates = inverse.cwiseProduct(projected_);
  Smoothed found{Vector(components_.rows()), Vector(components_.rows())};
  parallel_blocks(components_.rows(), 1 + 100000 / components_.cols(), [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      const auto [z, reach] = row_sums(components_.row(i).data(), in(coordinates), in(inverse));
      found.z[i] = constant_ + z;
      found.reach[i] = (mean_share_ + reach) / curvature_;
    }
  });
  return found;
}

}  // namespace ermine
