#include <algorithm>

#include <archive.h>
#include <archive_entry.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/zip_archive.hpp>

namespace ermine {
namespace {

/// One walk over an archive's entries.
class ZipCursor {
 public:
  ZipCursor(std::string_view bytes, std::string path)
      : path_(std::move(path)), reader_(archive_read_new(), archive_read_free) {
    archive_read_support_format_zip_seekable(reader_.get());
    require(archive_read_open_memory(reader_.get(), bytes.data(), bytes.size()) == ARCHIVE_OK);
  }

  bool next() {
    const int status = archive_read_next_header(reader_.get(), &entry_);
    require(status >= ARCHIVE_WARN);
    ++number_;
    return status != ARCHIVE_EOF;
  }

  /// libarchive gives no name where it cannot convert one to the locale's encoding.
  [[nodiscard]] std::string name() const {
    const char* name = archive_entry_pathname(entry_);
    return name != nullptr ? name : "file " + std::to_string(number_);
  }

  std::string content() {
    if (archive_entry_is_encrypted(entry_) != 0)
      throw InputError(path_, "the archive has a password", "Unpack it first");
    const la_int64_t size = archive_entry_size(entry_);
    require(size >= 0);
    // The bytes, and at least as much again for what is made of them.
    require_memory(2 * static_cast<double>(size) / sizeof(double), path_,
                   in_quotes(name()) + ", once unpacked,");
    std::string bytes;
    bytes.reserve(size);
    std::string piece(std::size_t{1} << 16U, '\0');
    while (const la_ssize_t got = archive_read_data(reader_.get(), piece.data(), piece.size())) {
      require(got > 0 && std::ssize(bytes) + got <= size);
      bytes.append(piece, 0, got);
      check_interrupt();
    }
    return bytes;
  }

 private:
  void require(bool good) const {
    if (!good) throw InputError(path_, "the archive is cut short or damaged", "Copy or save it again");
  }

  std::string path_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_;
  archive_entry* entry_ = nullptr;
  int number_ = 0;
};

}  // namespace

ZipArchive::ZipArchive(ByteSource& source) : path_(source.path()) {
  source.read(bytes_);
  hash_ = source.finish();
  for (ZipCursor cursor(bytes_, path_); cursor.next();) {
    const std::string name = cursor.name();
    const bool clutter = name.ends_with('/') || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store");
    if (!clutter) names_.push_back(name);
  }
}

bool ZipArchive::has(const std::string& name) const {
  return std::find(names_.begin(), names_.end(), name) != names_.end();
}

std::string ZipArchive::content(const std::string& name) const {
  for (ZipCursor cursor(bytes_, path_); cursor.next();) {
    if (cursor.name() == name) return cursor.content();
  }
  throw InputError(path_, "the archive has no file " + in_quotes(name), suggest(name, names_));
}

bool is_zip(ByteSource& source) { return source.peek(4) == "PK\x03\x04"; }

}  // namespace ermine
