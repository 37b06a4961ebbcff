#include <algorithm>
#include <queue>

#include <ermine/active/margin_screen.hpp>
#include <ermine/base/api.hpp>
#include <ermine/base/parallel.hpp>

namespace ermine {
namespace {

/// Rows and w are scaled to at most this length, so that no product of two can overflow 32 bits.
constexpr double longest = 32000;
constexpr Index row_alignment = 32;  // 64 bytes, so that vector loops have no remainder

ERMINE_VECTORISED void integer_products(const std::int16_t* rows, Index count, Index columns,
                                        const std::int16_t* w, std::int32_t* result) {
  for (Index i = 0; i < count; ++i) {
    std::int32_t sum = 0;
    for (Index j = 0; j < columns; ++j) sum += rows[i * columns + j] * w[j];
    result[i] = sum;
  }
}

/// Rounds to integers of that length. Gives the unit, and the length of what rounding lost.
ERMINE_VECTORISED std::pair<double, double> quantise(In values, std::int16_t* integers) {
  constexpr double least_unit = 1e-300;  // so that a row of zeros can be divided by it
  const double unit = std::sqrt(dot(values, values)) / longest + least_unit;
  const double per_unit = 1 / unit;
  double lost = 0;
#pragma omp simd reduction(+ : lost)
  for (std::size_t j = 0; j < values.size(); ++j) {
    const double scaled = values[j] * per_unit;
    const auto nearest = static_cast<int>(scaled + std::copysign(0.5, scaled));
    integers[j] = static_cast<std::int16_t>(nearest);
    lost += (scaled - nearest) * (scaled - nearest);
  }
  return {unit, unit * std::sqrt(lost)};
}

}  // namespace

MarginScreen::MarginScreen(const MatrixIn& x)
    : copy_(x.rows(), (x.cols() + row_alignment - 1) / row_alignment * row_alignment),
      units_(x.rows()),
      errors_(x.rows()) {
  constexpr int block_rows = 2048;  // enough work to repay handing a block to a thread
  parallel_blocks(x.rows(), block_rows, [&](Index first, Index size) {
    copy_.middleRows(first, size).setZero();
    for (Index i = first; i < first + size; ++i)
      std::tie(units_[i], errors_[i]) = quantise(In(x.row(i).data(), x.cols()), copy_.row(i).data());
  });
}

std::vector<Index> MarginScreen::nearest(const Vector& w, Index count, const std::vector<char>& taken) const {
  std::vector<std::int16_t> integers(copy_.cols());
  const auto [unit, lost] = quantise(in(w), integers.data());
  std::vector<std::int32_t> products(copy_.rows());
  constexpr int fewest_block_entries = 500000;  // a smaller block does not repay waking a thread
  parallel_blocks(copy_.rows(), std::max<Index>(copy_.rows() / 2 + 1, fewest_block_entries / copy_.cols()),
                  [&](Index first, Index size) {
                    integer_products(copy_.row(first).data(), size, copy_.cols(), integers.data(),
                                     &products[first]);
                  });
  // |x.w - copy.integers| <= |x - copy| |integers| + |x| |w - integers|. Roundings point in no particular
  // direction, so in d dimensions the error is about that over sqrt(d); six times as much is allowed for.
  constexpr int error_margin = 6;
  const double share = std::min(1.0, error_margin / std::sqrt(static_cast<double>(w.size())));
  const double length = unit * longest + lost;
  std::priority_queue<double> least_upper_bounds;
  std::vector<std::pair<double, Index>> lower_bounds;
  double limit = infinity;
  for (Index i = 0; i < copy_.rows(); ++i) {
    const double size = std::abs(products[i]) * units_[i] * unit;
    const double error = share * (errors_[i] * length + units_[i] * longest * lost);
    if (size - error > limit || taken[i] != 0) continue;
    lower_bounds.emplace_back(size - error, i);
    least_upper_bounds.push(size + error);
    if (std::ssize(least_upper_bounds) > count) least_upper_bounds.pop();
    if (std::ssize(least_upper_bounds) == count) limit = least_upper_bounds.top();
  }
  std::vector<Index> rows;
  for (const auto& [bound, i] : lower_bounds) {
    if (bound <= limit) rows.push_back(i);
  }
  return rows;
}

}  // namespace ermine
