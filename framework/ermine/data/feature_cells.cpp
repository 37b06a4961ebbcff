#include <ermine/base/parallel.hpp>
#include <ermine/data/feature_cells.hpp>

namespace ermine {

FeatureCells::FeatureCells(const Table& table, const std::vector<ColumnReading>& readings,
                           std::vector<Index> places)
    : table_(table), readings_(readings), places_(std::move(places)), read_(places_.size()) {
  for (Index c = 0; c < columns(); ++c) {
    const ColumnReading& reading = readings[c];
    const bool plain = reading.kind == ColumnKind::number && reading.unit.empty() && reading.missing.empty();
    if (places_[c] < 0) continue;
    if (!plain) {
      read_beforehand_.push_back(c);
      continue;
    }
    const bool follows = !stretches_.empty() && stretches_.back().first + stretches_.back().count == c &&
                         places_[c - 1] + 1 == places_[c];
    if (!follows) stretches_.push_back({c, 0});
    ++stretches_.back().count;
  }
  parallel_blocks(std::ssize(read_beforehand_), 1 + 100000 / table.rows, [&](Index first, Index size) {
    for (const Index c : std::span(read_beforehand_).subspan(first, size))
      read_[c] = read_column(table, places_[c], readings[c]);
  });
}

In FeatureCells::row(Index i, Buffer& buffer) const {
  const In cells = table_.row(i, buffer.cells);
  buffer.values.resize(places_.size());
  const Out values = buffer.values;
  for (const auto& stretch : stretches_) {
    const Index first = stretch.first;
    const Index count = stretch.count;
    const double* from = &cells[places_[first]];
    double* to = &values[first];
    double probe = 0;  // it stays 0 if every cell is finite
#pragma omp simd reduction(+ : probe)
    for (Index k = 0; k < count; ++k) {
      to[k] = from[k];
      probe += 0 * from[k];
    }
    for (Index c = first; probe != 0 && c < first + count; ++c) {
      if (!std::isfinite(values[c])) values[c] = readings_[c].number(table_, i, places_[c], values[c]);
    }
  }
  for (const Index c : read_beforehand_) values[c] = read_[c].values[i];
  return values;
}

std::vector<double> FeatureCells::column(Index c) const {
  return read_[c].values.empty() ? read_column(table_, places_[c], readings_[c]).values : read_[c].values;
}

}  // namespace ermine
