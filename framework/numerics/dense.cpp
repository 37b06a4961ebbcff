#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/numerics/dense.hpp>
#include <ermine/numerics/lapack.hpp>

namespace ermine {

Matrix weighted_gram(const MatrixIn& x, const Vector& weights) {
  constexpr Index tile_rows = 512;
  const auto columns = static_cast<int>(x.cols());
  std::vector<Index> rows;
  for (Index i = 0; i < x.rows(); ++i) {
    if (weights[i] > 0) rows.push_back(i);
  }
  // OpenBLAS threads a narrow product badly, so narrow ones are summed from shares of the rows instead.
  const Index count = std::ssize(rows);
  const Index shares = columns <= 1024 && count >= 2 * tile_rows ? 2 : 1;
  std::vector<Matrix> sums(shares);
  parallel_for(shares, [&](Index share) {
    sums[share].setZero(columns, columns);
    Matrix tile(std::min(tile_rows, count), columns);
    const Index end = count * (share + 1) / shares;
    for (Index first = count * share / shares; first < end && columns > 0; first += tile_rows) {
      const Index size = std::min(tile_rows, end - first);
      for (Index k = 0; k < size; ++k)
        tile.row(k) = std::sqrt(weights[rows[first + k]]) * x.row(rows[first + k]);
      cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, columns, static_cast<int>(size), 1, tile.data(),
                  columns, 1, sums[share].data(), columns);
      check_interrupt();
    }
  });
  for (Index share = 1; share < shares; ++share) sums[0] += sums[share];
  return std::move(sums[0]);
}

void symmetrise(Matrix& upper) { upper.triangularView<Eigen::StrictlyLower>() = upper.transpose(); }

double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace ermine
