#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <ermine/data/inflow.hpp>

namespace ermine {

/// A file's bytes in order, with any compression undone. A cut or damaged stream is an InputError, never a
/// short read.
class ERMINE_API ByteSource {
 public:
  explicit ByteSource(const std::string& path);
  /// Bytes in memory, which messages call `where`.
  ByteSource(const std::string& where, std::string bytes);
  ~ByteSource();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Up to `count` of the next bytes, which stay unread.
  std::string_view peek(std::size_t count);
  /// Appends up to `count` bytes; memory grows only as bytes arrive. False if there were none left.
  bool read(std::string& into, std::size_t count = std::string::npos);
  /// From here on, gives the rest of the file converted from this encoding to UTF-8.
  void decode(const std::string& encoding);
  /// Reads to the end, which checks any checksum, and gives the content's hash.
  std::string finish();
  /// The share of the file that has been read, from 0 to 1.
  [[nodiscard]] double share_read() const;

 private:
  ByteSource(std::string path, std::unique_ptr<Inflow> inflow);
  std::size_t fetch(std::string& into, std::size_t count);

  struct Stream;
  std::string path_;
  std::unique_ptr<Stream> stream_;
  std::string ahead_;
  std::size_t used_ = 0;  ///< of `ahead_`
};

/// The same hash as `finish` gives, of bytes in memory.
ERMINE_API std::string hash_of(std::string_view bytes);

/// Text in this encoding as UTF-8. InputError at `where` if it is not in that encoding.
ERMINE_API std::string to_utf8(std::string_view bytes, const std::string& encoding, const std::string& where);

}  // namespace ermine
