#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/problem/gradient.hpp>

namespace ermine {
namespace {

/// z = x w for `rows` rows. Four rows at a time share each load of w.
template <class Scalar, class Real>
ERMINE_VECTORISED void predict_rows(const Scalar* x, Index rows, Index columns, const Real* w, double* z) {
  for (Index i = 0; i < rows; i += 4) {
    const auto row = [&](Index k) { return x + std::min(i + k, rows - 1) * columns; };
    const Scalar *a = row(0), *b = row(1), *c = row(2), *d = row(3);  // NOLINT(readability-isolate-declaration)
    Real sum_a = 0, sum_b = 0, sum_c = 0, sum_d = 0;                  // NOLINT(readability-isolate-declaration)
#pragma omp simd reduction(+ : sum_a, sum_b, sum_c, sum_d)
    for (Index j = 0; j < columns; ++j) {
      sum_a += a[j] * w[j];
      sum_b += b[j] * w[j];
      sum_c += c[j] * w[j];
      sum_d += d[j] * w[j];
    }
    const std::array sums{sum_a, sum_b, sum_c, sum_d};
    std::copy_n(sums.begin(), std::min<Index>(4, rows - i), z + i);
  }
}

/// sum += x' factors
template <class Scalar, class Real>
ERMINE_VECTORISED void add_rows(const Scalar* x, Index rows, Index columns, const double* factors, Real* sum) {
  for (Index i = 0; i < rows; i += 4) {
    const auto row = [&](Index k) { return x + std::min(i + k, rows - 1) * columns; };
    const Scalar *a = row(0), *b = row(1), *c = row(2), *d = row(3);  // NOLINT(readability-isolate-declaration)
    std::array<Real, 4> f{};
    for (Index k = 0; k < std::min<Index>(4, rows - i); ++k) f[k] = static_cast<Real>(factors[i + k]);
#pragma omp simd
    for (Index j = 0; j < columns; ++j) sum[j] += (f[0] * a[j] + f[1] * b[j]) + (f[2] * c[j] + f[3] * d[j]);
  }
}

/// The mean over rows of x_i times a factor. For each tile, `respond(first, z, factors)` gets x w in z, which
/// it may change, and fills in the factors.
template <class Scalar, class Real, class Respond>
LossGradient one_pass(const Problem& problem, const Scalar* matrix, const Real* w, const Respond& respond) {
  const Index rows = problem.rows();
  const Index columns = problem.columns();
  const Index tile = 4 * std::clamp<Index>(1024 / columns, 1, 64);
  const Index shares = rows * columns < 150000 ? 1 : (rows * columns < 2000000 ? 2 : 8);
  Vector z(rows);
  MatrixOf<Real> sums =
      MatrixOf<Real>::Zero(shares, columns + 16);  // padded, so that threads share no cache line
  parallel_for(shares, [&](Index share) {
    Vector factors(tile);
    const Index end = rows * (share + 1) / shares;
    for (Index first = rows * share / shares; first < end; first += tile) {
      const Index size = std::min(tile, end - first);
      const Scalar* x = matrix + first * columns;
      predict_rows(x, size, columns, w, &z[first]);
      respond(first, out(z).subspan(first, size), out(factors).first(size));
      add_rows(x, size, columns, factors.data(), sums.row(share).data());
    }
  });
  return {std::move(z),
          sums.leftCols(columns).template cast<double>().colwise().sum().transpose() / problem.weights.sum()};
}

}  // namespace

LossGradient loss_gradient(const Problem& problem, const Vector& w) {
  return one_pass(problem, problem.x().data(), w.data(),
                  [&](Index first, Out z, Out slopes) { problem.slopes_from(first, z, slopes); });
}

NearbyGradients::NearbyGradients(const Problem& problem, Vector w, LossGradient exact)
    : problem_(problem), w_(std::move(w)), exact_(std::move(exact)), slopes_(problem.slopes(exact_.z)) {}

LossGradient NearbyGradients::at(const Vector& w) const {
  const CoarseMatrix& coarse = problem_.features->coarse();
  // Single precision is finer than the copy. The move goes in at unit length, to stay within its range.
  const Vector move = coarse.column_scales.cwiseProduct(w - w_);
  const double length = move.norm() + 1e-300;
  const Eigen::VectorXf unit_move = (move / length).cast<float>();
  const auto respond = [&](Index first, Out z, Out factors) {
    const auto scales = coarse.row_scales.segment(first, std::ssize(z));
    for (Index k = 0; k < scales.size(); ++k) z[k] = exact_.z[first + k] + length * scales[k] * z[k];
    problem_.slopes_from(first, z, factors);
    for (Index k = 0; k < scales.size(); ++k) {
      const double factor = scales[k] * (factors[k] - slopes_[first + k]) / length;
      factors[k] = std::abs(factor) < 1e-30 ? 0 : factor;  // subnormals are slow
    }
  };
  LossGradient found = one_pass(problem_, coarse.levels.data(), unit_move.data(), respond);
  found.gradient = exact_.gradient + length * coarse.column_scales.cwiseProduct(found.gradient);
  return found;
}

}  // namespace ermine
