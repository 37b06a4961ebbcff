#include <algorithm>
#include <functional>

#include <archive.h>
#include <archive_entry.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/array_file.hpp>
#include <ermine/data/records.hpp>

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
  if (type.size() < 5 || !shape.starts_with('(') || std::ssize(header) != length) refuse_header(where);
  shape = shape.substr(1, shape.find(')') - 1);

  const double item_bytes = parse_number(type.substr(3, type.find(type[0], 1) - 3)).value_or(0);
  ArrayTable::Layout layout{type[2], static_cast<Index>(std::clamp(item_bytes, 0.0, 64.0)), type[1] == '>',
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

std::unique_ptr<ArrayTable> read_items(const ArrayTable::Layout& layout, const TakeBytes& take,
                                       const std::string& where) {
  // One byte more than promised shows a header that claims too little, and lets a checksum be verified.
  return std::make_unique<ArrayTable>(layout, take(layout.bytes(where) + 1), where);
}

}  // namespace

bool is_array_file(ByteSource& source) {
  const std::string_view start = source.peek(npy_magic.size());
  return start == npy_magic || (start.size() > 4 && start[0] == 0 && start[1] == 0 && start[2] > 0);
}

std::unique_ptr<ArrayTable> read_array_file(ByteSource& source) {
  const TakeBytes take = [&](std::size_t count) {
    std::string bytes;
    source.read(bytes, count);
    return bytes;
  };
  const bool is_npy = source.peek(npy_magic.size()) == npy_magic;
  return read_items((is_npy ? npy_layout : idx_layout)(take, source.path()), take, source.path());
}

bool is_npz(ByteSource& source) { return source.peek(4) == "PK\x03\x04"; }

std::vector<NamedArray> read_npz(ByteSource& source) {
  std::string content;
  source.read(content);
  const std::string hash = source.finish();
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
  const auto require = [&](bool good) {
    if (!good) throw InputError(source.path(), "the archive is cut short or damaged", "Copy or save it again");
  };
  archive_read_support_format_zip_seekable(zip.get());
  require(archive_read_open_memory(zip.get(), content.data(), content.size()) == ARCHIVE_OK);
  const TakeBytes take = [&](std::size_t count) {
    std::string bytes;
    bytes.reserve(std::min(count, content.size()));
    for (la_ssize_t got = 1; got > 0 && bytes.size() < count;) {
      const std::size_t start = bytes.size();
      bytes.resize(start + std::min(count - start, std::size_t{1} << 18U));
      got = archive_read_data(zip.get(), &bytes[start], bytes.size() - start);
      require(got >= 0);
      bytes.resize(start + got);
    }
    return bytes;
  };

  std::vector<NamedArray> arrays;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
    require(status >= ARCHIVE_WARN);
    const char* file_name = archive_entry_pathname(entry);
    std::string name = file_name != nullptr ? file_name : "";
    if (!name.ends_with(".npy")) continue;
    name.resize(name.size() - 4);
    const std::string where = source.path() + " (" + printable(name) + ")";
    const ArrayTable::Layout layout = npy_layout(take, where);
    if (layout.shape.empty() || std::string_view("biuf").find(layout.kind) == std::string_view::npos) continue;
    arrays.push_back({name, read_items(layout, take, where)});
    arrays.back().table->hash = hash;
  }
  if (arrays.empty()) {
    throw InputError(source.path(), "this zip archive holds no NumPy array of numbers",
                     "If it is a spreadsheet, save the sheet as CSV");
  }
  return arrays;
}

}  // namespace ermine
