#include <cmath>

#include <ermine/base/parallel.hpp>
#include <ermine/linalg/coarse_matrix.hpp>

namespace ermine {
namespace {

/// Gives the row's scale.
ERMINE_VECTORISED double round_row(const double* row, const double* factors, Index count,
                                   std::int16_t* levels) {
  double largest = 1e-300;  // not 0, so that a row of zeros can be divided by it
#pragma omp simd reduction(max : largest)
  for (Index j = 0; j < count; ++j) largest = std::max(largest, std::abs(row[j] * factors[j]));
  constexpr int highest_level = 32767;  // the largest 16-bit integer
  const double per_unit = highest_level / largest;
#pragma omp simd
  for (Index j = 0; j < count; ++j) {
    const double level = row[j] * factors[j] * per_unit;
    levels[j] = static_cast<std::int16_t>(static_cast<int>(level + std::copysign(0.5, level)));
  }
  return 1 / per_unit;
}

}  // namespace

CoarseMatrix::CoarseMatrix(const MatrixIn& x, Vector column_scales)
    : levels(x.rows(), x.cols()), row_scales(x.rows()), column_scales(std::move(column_scales)) {
  const Vector factors = this->column_scales.cwiseInverse();
  parallel_blocks(x.rows(), x.rows() / 2 + 1, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i)
      row_scales[i] = round_row(x.row(i).data(), factors.data(), x.cols(), levels.row(i).data());
  });
}

}  // namespace ermine
