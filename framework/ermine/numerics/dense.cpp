#include <algorithm>
#include <memory_resource>
#include <string_view>
#include <unordered_set>

#include <ermine/base/parallel.hpp>
#include <ermine/numerics/dense.hpp>
#include <ermine/numerics/lapack.hpp>

namespace ermine {

double dot(In a, In b) { return cblas_ddot(static_cast<int>(a.size()), a.data(), 1, b.data(), 1); }

void add_multiple(double factor, In term, Out sum) {
  cblas_daxpy(static_cast<int>(term.size()), factor, term.data(), 1, sum.data(), 1);
}

Vector column_squares(const MatrixIn& x, In weights) {
  Vector sums = Vector::Zero(x.cols());
  for (Index i = 0; i < x.rows(); ++i)
    sums += (weights.empty() ? 1 : weights[i]) * x.row(i).cwiseAbs2().transpose();
  return sums;
}

Matrix columns_of(const MatrixIn& x, const std::vector<Index>& columns) {
  Matrix copy(x.rows(), std::ssize(columns));
  constexpr int entries_per_copy = 100000;  // enough work to repay handing a block to a thread
  parallel_blocks(x.rows(), 1 + entries_per_copy / (1 + x.cols()), [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      for (Index k = 0; k < copy.cols(); ++k) copy(i, k) = x(i, columns[k]);
    }
  });
  return copy;
}

Matrix weighted_gram(const MatrixIn& x, const Vector& weights) {
  constexpr Index tile_rows = 512;  // enough for a fast product, and the scaled copy stays small
  const auto columns = static_cast<int>(x.cols());
  // With equal weights no scaled copy is needed, and one call does it all. Few columns still go the way below,
  // for its threads.
  constexpr int few_columns = 256;
  if (x.size() > 0 && columns > few_columns && weights.minCoeff() == weights.maxCoeff()) {
    Matrix sum = Matrix::Zero(columns, columns);
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, columns, static_cast<int>(x.rows()), weights[0],
                x.data(), static_cast<int>(x.outerStride()), 1, sum.data(), columns);
    return sum;
  }
  std::vector<Index> rows;
  for (Index i = 0; i < x.rows(); ++i) {
    if (weights[i] > 0) rows.push_back(i);
  }
  // OpenBLAS threads a narrow product badly, so narrow ones are summed from shares of the rows instead.
  const Index count = std::ssize(rows);
  constexpr int most_narrow_columns = 1024;  // each share needs a d x d sum of its own
  const Index shares = columns <= most_narrow_columns && count >= 2 * tile_rows ? 2 : 1;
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

Matrix row_products(const MatrixIn& rows) {
  const auto count = static_cast<int>(rows.rows());
  const auto length = static_cast<int>(rows.cols());
  Matrix products = Matrix::Zero(count, count);
  if (rows.size() == 0) return products;
  cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, count, length, 1, rows.data(),
              static_cast<int>(rows.outerStride()), 1, products.data(), count);
  symmetrise(products);
  return products;
}

void symmetrise(Matrix& upper) {
  constexpr Index band = 16;  // rows read together, so that each cache line written is written once
  for (Index first = 0; first < upper.rows(); first += band) {
    for (Index j = first + 1; j < upper.rows(); ++j) {
      for (Index i = first; i < std::min(first + band, j); ++i) upper(j, i) = upper(i, j);
    }
  }
}

std::vector<Index> first_equal_rows(const MatrixIn& x) {
  const auto bytes = [&](Index i) {
    return std::string_view(reinterpret_cast<const char*>(x.row(i).data()), x.cols() * sizeof(double));
  };
  std::vector<std::size_t> hashes(x.rows());
  constexpr int entries_per_hashing = 200000;  // enough work to repay handing a block to a thread
  parallel_blocks(x.rows(), 1 + entries_per_hashing / (1 + x.cols()), [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) hashes[i] = std::hash<std::string_view>()(bytes(i));
  });
  const auto hash = [&](Index i) { return hashes[i]; };
  const auto equal = [&](Index a, Index b) { return hashes[a] == hashes[b] && bytes(a) == bytes(b); };
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_set<Index, decltype(hash), decltype(equal)> seen(x.rows(), hash, equal, &arena);
  std::vector<Index> firsts(x.rows());
  for (Index i = 0; i < x.rows(); ++i) firsts[i] = *seen.insert(i).first;
  return firsts;
}

std::vector<Index> distinct_rows(const MatrixIn& x) {
  const std::vector<Index> firsts = first_equal_rows(x);
  std::vector<Index> rows = index_range(x.rows());
  std::erase_if(rows, [&](Index i) { return firsts[i] != i; });
  return rows;
}

double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace ermine
