#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/data/array_file.hpp>

namespace ermine {
namespace {

using Converter = void (*)(const char*, Out);

template <class Item>
ERMINE_VECTORISED void convert_items(const char* bytes, Out cells) {
#pragma omp simd
  for (std::size_t k = 0; k < cells.size(); ++k) {
    Item item;
    std::memcpy(&item, bytes + k * sizeof item, sizeof item);
    const auto cell = static_cast<double>(item);
    cells[k] = std::isnan(cell) ? undefined : cell;  // a NaN's payload must not pass for text
  }
}

/// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
void convert_halves(const char* bytes, Out cells) {
  convert_items<std::uint16_t>(bytes, cells);
  for (double& cell : cells) {
    const auto bits = static_cast<int>(cell);
    const int exponent = bits / 1024 % 32;
    const int fraction = bits % 1024;
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) size = infinity;
    cell = exponent == 31 && fraction != 0 ? undefined : (bits >= 32768 ? -size : size);
  }
}

Converter converter_for(char kind, Index item_bytes) {
  const std::string type = kind + std::to_string(item_bytes);
  const std::initializer_list<std::pair<const char*, Converter>> known{
      {"b1", convert_items<std::uint8_t>},  {"u1", convert_items<std::uint8_t>},
      {"i1", convert_items<std::int8_t>},   {"u2", convert_items<std::uint16_t>},
      {"i2", convert_items<std::int16_t>},  {"f2", convert_halves},
      {"u4", convert_items<std::uint32_t>}, {"i4", convert_items<std::int32_t>},
      {"f4", convert_items<float>},         {"u8", convert_items<std::uint64_t>},
      {"i8", convert_items<std::int64_t>},  {"f8", convert_items<double>}};
  for (const auto& [name, converter] : known) {
    if (type == name) return converter;
  }
  return kind == 'f' && item_bytes == sizeof(long double) ? convert_items<long double> : nullptr;
}

/// Reorders items whose first axis runs fastest so that the last one does.
std::string to_c_order(const std::string& bytes, const std::vector<Index>& shape, Index item_bytes) {
  std::string reordered(bytes.size(), '\0');
  const Index items = std::ssize(bytes) / item_bytes;
  for (Index column = 0; column < items / shape[0]; ++column) {
    Index rest = column;
    Index place = 0;
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
      place = place * shape[axis] + rest % shape[axis];
      rest /= shape[axis];
    }
    for (Index i = 0; i < shape[0]; ++i) {
      std::memcpy(&reordered[(i * (items / shape[0]) + place) * item_bytes],
                  &bytes[(column * shape[0] + i) * item_bytes], item_bytes);
    }
  }
  return reordered;
}

}  // namespace

std::size_t ArrayTable::Layout::bytes(const std::string& where) const {
  if (converter_for(kind, item_bytes) == nullptr) {
    throw InputError(where, "the array does not hold real numbers",
                     "Save it with a float, integer or bool type");
  }
  if (shape.empty() || *std::min_element(shape.begin(), shape.end()) <= 0) {
    throw InputError(where, "the array has no rows or no columns", "Save an array with a row for each sample");
  }
  double width = 1;
  for (std::size_t axis = 1; axis < shape.size(); ++axis) width *= static_cast<double>(shape[axis]);
  const double total = static_cast<double>(shape[0]) * width * static_cast<double>(item_bytes);
  require_memory(total / 4 + 8 * width, where,
                 fmt::format("the array of {} x {} in its header", shape[0], width));
  return static_cast<std::size_t>(total);
}

ArrayTable::ArrayTable(Layout layout, std::string bytes, const std::string& where)
    : layout_(std::move(layout)),
      bytes_(std::move(bytes)),
      convert_(converter_for(layout_.kind, layout_.item_bytes)) {
  if (bytes_.size() != layout_.bytes(where)) {
    throw InputError(
        where, fmt::format("the header promises {} bytes, and {} follow", layout_.bytes(where), bytes_.size()),
        "The file is cut short or damaged: copy or save it again");
  }
  if (layout_.big_endian != (std::endian::native == std::endian::big) && layout_.item_bytes > 1) {
    for (auto item = bytes_.begin(); item != bytes_.end(); item += layout_.item_bytes) {
      std::reverse(item, item + layout_.item_bytes);
    }
  }
  if (layout_.fortran_order) bytes_ = to_c_order(bytes_, layout_.shape, layout_.item_bytes);
  path = where;
  numbers_only = typed = true;
  has_header = false;
  rows = layout_.shape[0];
  for (Index j = 1; j <= std::ssize(bytes_) / layout_.item_bytes / rows; ++j)
    names.push_back(fmt::format("x{}", j));
}

In ArrayTable::row(Index i, std::vector<double>& scratch) const {
  scratch.resize(names.size());
  convert_(&bytes_[i * columns() * layout_.item_bytes], scratch);
  return scratch;
}

double ArrayTable::cell(Index i, Index j) const {
  double value = 0;
  convert_(&bytes_[(i * columns() + j) * layout_.item_bytes], {&value, 1});
  return value;
}

void ArrayTable::stack(const ArrayTable& other) {
  if (other.convert_ != convert_ || other.columns() != columns()) {
    throw InputError(other.path, "its type or width differs from that of " + path, "Name arrays that match");
  }
  bytes_ += other.bytes_;
  rows += other.rows;
}

}  // namespace ermine
