#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <new>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace ermine {

using Index = std::ptrdiff_t;
using In = std::span<const double>;  ///< an array to read
using Out = std::span<double>;       ///< the caller's buffer, to be filled

/// What an undefined value holds in memory. It is written as an empty cell, never as a number.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// first, first + 1, ...: `count` of them.
inline std::vector<Index> index_range(Index count, Index first = 0) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// Takes zeroed memory from the system untouched, so that its pages are faulted in by the threads that fill it.
template <class Item>
struct ZeroedAllocator {
  using value_type = Item;
  Item* allocate(std::size_t count) {
    void* memory = std::calloc(count, sizeof(Item));
    return memory != nullptr ? static_cast<Item*>(memory) : throw std::bad_alloc();
  }
  void deallocate(Item* memory, std::size_t /*count*/) { std::free(memory); }
  void construct(Item* /*already_zero*/) {}
  bool operator==(const ZeroedAllocator&) const = default;
};

/// A row-major matrix. Unlike an Eigen object, it is safe to pass between differently compiled libraries.
class RowMatrix {
 public:
  RowMatrix() = default;
  RowMatrix(Index rows, Index columns) : rows_(rows), columns_(columns), values_(rows * columns) {}

  /// A read-only view of the caller's numbers, which must outlive it.
  RowMatrix(const double* borrowed, Index rows, Index columns)
      : rows_(rows), columns_(columns), borrowed_(borrowed) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] bool empty() const { return rows_ * columns_ == 0; }
  [[nodiscard]] const double* data() const { return borrowed_ != nullptr ? borrowed_ : values_.data(); }
  double* data() { return values_.data(); }
  [[nodiscard]] In row(Index i) const { return {data() + i * columns_, static_cast<std::size_t>(columns_)}; }
  Out row(Index i) { return Out(values_).subspan(i * columns_, columns_); }
  double operator()(Index i, Index j) const { return data()[i * columns_ + j]; }
  double& operator()(Index i, Index j) { return values_[i * columns_ + j]; }

  [[nodiscard]] RowMatrix only(const std::vector<Index>& rows) const {
    RowMatrix part(std::ssize(rows), columns_);
    for (Index k = 0; k < part.rows(); ++k) std::copy_n(row(rows[k]).data(), columns_, part.row(k).data());
    return part;
  }

 private:
  Index rows_ = 0;
  Index columns_ = 0;
  const double* borrowed_ = nullptr;
  std::vector<double, ZeroedAllocator<double>> values_;
};

}  // namespace ermine
