#include <algorithm>
#include <functional>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/array_file.hpp>
#include <ermine/data/records.hpp>
#include <ermine/data/stored_table.hpp>

namespace ermine {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// Gives the next `count` bytes, or all that are left.
using TakeBytes = std::function<std::string(std::size_t count)>;

[[noreturn]] void refuse_header(const std::string& where) {
  throw InputError(where, "the array's header is damaged", "Copy or save the file again");
}

Index unsigned_number(std::string_view bytes, bool big_endian) {
  Index number = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    number = number * 256 + static_cast<unsigned char>(bytes[big_endian ? k : bytes.size() - 1 - k]);
  }
  return number;
}

/// What follows 'key': in a Python dictionary.
std::string_view dictionary_value(std::string_view header, const std::string& key, const std::string& where) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse_header(where);
  return trim(header.substr(colon + 1));
}

/// As numpy.lib.format describes it: the magic, a version, the header's length, and a dictionary.
ArrayTable::Layout npy_layout(const TakeBytes& take, const std::string& where) {
  const std::string start = take(npy_magic.size() + 2);
  if (start.size() != npy_magic.size() + 2 || !start.starts_with(npy_magic)) refuse_header(where);
  const Index length = unsigned_number(take(start[npy_magic.size()] == 1 ? 2 : 4), false);
  const std::string header = take(std::min<Index>(length, 1 << 20));
  const std::string_view type = dictionary_value(header, "descr", where);
  std::string_view shape = dictionary_value(header, "shape", where);
  if (type.size() < 4 || !shape.starts_with('(') || std::ssize(header) != length) refuse_header(where);
  shape = shape.substr(1, shape.find(')') - 1);

  const double item_bytes = parse_number(type.substr(3, type.find(type[0], 1) - 3)).value_or(0);
  ArrayTable::Layout layout{type[2], static_cast<Index>(std::clamp(item_bytes, 0.0, 1e6)), type[1] == '>',
                            dictionary_value(header, "fortran_order", where).starts_with("True")};
  for (const std::string& axis : RecordCursor(shape, ',').record()) {
    if (axis.empty()) continue;
    const auto size = parse_number(axis);
    if (!size || *size < 0 || *size > 1e18) refuse_header(where);
    layout.shape.push_back(static_cast<Index>(*size));
  }
  return layout;
}

/// Two zero bytes, a type code, the number of axes, and each axis as four big-endian bytes.
ArrayTable::Layout idx_layout(const TakeBytes& take, const std::string& where) {
  const std::string start = take(4);
  const std::size_t type = std::string_view("\x08\x09\x0B\x0C\x0D\x0E").find(start[2]);
  if (type == std::string_view::npos) refuse_header(where);
  ArrayTable::Layout layout{"uiiiff"[type], "112448"[type] - '0', true, false};
  for (int axis = 0; axis < start[3]; ++axis) layout.shape.push_back(unsigned_number(take(4), true));
  return layout;
}

/// A list of NumPy's strings, each padded with zeros: bytes for the kind S, and UTF-32 for U.
std::unique_ptr<Table> read_words(const ArrayTable::Layout& layout, const TakeBytes& take,
                                  const std::string& where) {
  const std::size_t letter_bytes = layout.kind == 'U' ? 4 : 1;
  const std::size_t word_bytes = letter_bytes * layout.item_bytes;
  std::string encoding = layout.big_endian ? "UTF-32BE" : "UTF-32LE";
  if (layout.kind == 'S') encoding = "UTF-8";
  auto table = std::make_unique<StoredTable>(where, std::vector<std::string>{"x1"});
  table->has_header = false;
  for (Index i = 0; i < layout.shape[0]; ++i) {
    std::string word = take(word_bytes);
    if (word.size() != word_bytes || word_bytes == 0) refuse_header(where);
    const std::size_t used = word.find_last_not_of('\0') + 1;
    word.resize((used + letter_bytes - 1) / letter_bytes * letter_bytes);
    table->set_text(i, 0, to_utf8(word, encoding, where));
  }
  return table;
}

bool is_list_of_words(const ArrayTable::Layout& layout) {
  const bool list = layout.shape.size() == 1 || (layout.shape.size() == 2 && layout.shape[1] == 1);
  return list && (layout.kind == 'U' || layout.kind == 'S');
}

std::unique_ptr<Table> read_items(const ArrayTable::Layout& layout, const TakeBytes& take,
                                  const std::string& where) {
  if (is_list_of_words(layout)) return read_words(layout, take, where);
  // One byte more than promised shows a header that claims too little, and lets a checksum be verified.
  return std::make_unique<ArrayTable>(layout, take(layout.bytes(where) + 1), where);
}

}  // namespace

bool is_array_file(ByteSource& source) {
  const std::string_view start = source.peek(npy_magic.size());
  return start == npy_magic || (start.size() > 4 && start[0] == 0 && start[1] == 0 && start[2] > 0);
}

std::unique_ptr<Table> read_array_file(ByteSource& source) {
  const TakeBytes take = [&](std::size_t count) {
    std::string bytes;
    source.read(bytes, count);
    return bytes;
  };
  const bool is_npy = source.peek(npy_magic.size()) == npy_magic;
  return read_items((is_npy ? npy_layout : idx_layout)(take, source.path()), take, source.path());
}

bool is_npz(const ZipArchive& zip) {
  const std::vector<std::string>& names = zip.names();
  return std::any_of(names.begin(), names.end(),
                     [](const std::string& name) { return name.ends_with(".npy"); });
}

std::vector<NamedArray> read_npz(const ZipArchive& zip) {
  std::vector<NamedArray> arrays;
  for (const std::string& file : zip.names()) {
    if (!file.ends_with(".npy")) continue;
    const std::string name = file.substr(0, file.size() - 4);
    const std::string where = zip.path() + " (" + printable(name) + ")";
    std::string content = zip.content(file);
    std::size_t used = 0;
    const TakeBytes take = [&](std::size_t count) {
      if (count > content.size() - used) return std::move(content.erase(0, std::exchange(used, 0)));
      return content.substr(std::exchange(used, used + count), count);
    };
    const ArrayTable::Layout layout = npy_layout(take, where);
    if (layout.shape.empty()) continue;
    arrays.push_back({name, layout.shape[0]});
    if (std::string_view("biuf").find(layout.kind) != std::string_view::npos || is_list_of_words(layout))
      arrays.back().table = read_items(layout, take, where);
  }
  return arrays;
}

}  // namespace ermine
