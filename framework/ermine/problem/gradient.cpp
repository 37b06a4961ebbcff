#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/problem/gradient.hpp>

namespace ermine {
namespace {

/// The two kernels below are written out for this many rows: a, b, c and d.
constexpr int rows_at_once = 4;

/// Into how many parts a pass is cut, for threads to take. It depends on the matrix alone, so the sums are the
/// same for any number of threads. A part must be large enough to repay waking a thread.
Index parts_of_pass(Index entries) {
  constexpr Index fewest_entries_for_two = 150000;
  constexpr Index fewest_entries_for_most = 2000000;
  constexpr Index most_parts = 8;
  if (entries < fewest_entries_for_two) return 1;
  return entries < fewest_entries_for_most ? 2 : most_parts;
}

/// z = x w for `rows` rows. Four rows at a time share each load of w.
template <class Scalar, class Real>
ERMINE_VECTORISED void predict_rows(const Scalar* x, Index rows, Index columns, const Real* w, double* z) {
  for (Index i = 0; i < rows; i += rows_at_once) {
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
    std::copy_n(sums.begin(), std::min<Index>(rows_at_once, rows - i), z + i);
  }
}

/// sum += x' factors
template <class Scalar, class Real>
ERMINE_VECTORISED void add_rows(const Scalar* x, Index rows, Index columns, const double* factors, Real* sum) {
  for (Index i = 0; i < rows; i += rows_at_once) {
    const auto row = [&](Index k) { return x + std::min(i + k, rows - 1) * columns; };
    const Scalar *a = row(0), *b = row(1), *c = row(2), *d = row(3);  // NOLINT(readability-isolate-declaration)
    std::array<Real, rows_at_once> f{};
    for (Index k = 0; k < std::min<Index>(rows_at_once, rows - i); ++k)
      f[k] = static_cast<Real>(factors[i + k]);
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
  // A tile is read twice, so it should stay in the nearest cache: about 4 x 1024 entries, or 32 kB of doubles.
  constexpr int tile_columns = 1024;
  constexpr int most_groups_in_tile = 64;
  const Index tile = rows_at_once * std::clamp<Index>(tile_columns / columns, 1, most_groups_in_tile);
  const Index shares = parts_of_pass(rows * columns);
  Vector z(rows);
  constexpr int padding = 16;  // at least 64 bytes, so that threads share no cache line
  MatrixOf<Real> sums = MatrixOf<Real>::Zero(shares, columns + padding);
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
  constexpr double tiny_length = 1e-300;  // avoids 0 / 0 when w has not moved
  const double length = move.norm() + tiny_length;
  const Eigen::VectorXf unit_move = (move / length).cast<float>();
  const auto respond = [&](Index first, Out z, Out factors) {
    const auto scales = coarse.row_scales.segment(first, std::ssize(z));
    for (Index k = 0; k < scales.size(); ++k) z[k] = exact_.z[first + k] + length * scales[k] * z[k];
    problem_.slopes_from(first, z, factors);
    for (Index k = 0; k < scales.size(); ++k) {
      const double factor = scales[k] * (factors[k] - slopes_[first + k]) / length;
      constexpr double negligible_factor = 1e-30;  // smaller ones lead to subnormal floats, which are slow
      factors[k] = std::abs(factor) < negligible_factor ? 0 : factor;
    }
  };
  LossGradient found = one_pass(problem_, coarse.levels.data(), unit_move.data(), respond);
  found.gradient = exact_.gradient + length * coarse.column_scales.cwiseProduct(found.gradient);
  return found;
}

}  // namespace ermine
