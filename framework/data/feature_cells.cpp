#include <ermine/base/parallel.hpp>
#include <ermine/data/feature_cells.hpp>

namespace ermine {

FeatureCells::FeatureCells(const Table& table, const std::vector<ColumnReading>& readings,
                           std::vector<Index> places)
    : table_(table), readings_(readings), places_(std::move(places)), read_(places_.size()) {
  for (Index c = 0; c < columns(); ++c) {
    const ColumnReading& reading = readings[c];
    const bool plain = reading.kind == ColumnKind::number && reading.unit.empty() && reading.missing.empty();
    if (!plain && places_[c] >= 0) read_beforehand_.push_back(c);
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
  for (std::size_t c = 0; c < values.size(); ++c) {
    const double cell = places_[c] < 0 ? 0 : cells[places_[c]];
    values[c] = cell;
    if (!std::isfinite(cell) && read_[c].values.empty())
      values[c] = readings_[c].number(table_, i, places_[c], cell);
  }
  for (const Index c : read_beforehand_) values[c] = read_[c].values[i];
  return values;
}

std::vector<double> FeatureCells::column(Index c) const {
  return read_[c].values.empty() ? read_column(table_, places_[c], readings_[c]).values : read_[c].values;
}

}  // namespace ermine
