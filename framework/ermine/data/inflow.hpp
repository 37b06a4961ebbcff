#pragma once

#include <memory>
#include <string>

#include <ermine/base/api.hpp>

namespace ermine {

/// Bytes as they arrive from a file, from memory or from a decompressor.
class Inflow {
 public:
  virtual ~Inflow() = default;
  /// Copies up to `count` of the next bytes and says how many; 0 only at the end.
  virtual std::size_t pull(char* into, std::size_t count) = 0;
  /// The share of the stored bytes that have been used so far, from 0 to 1.
  [[nodiscard]] virtual double share_read() const = 0;
};

/// The content of a file or a pipe, with gzip, bz2, xz or zstd undone. A cut or damaged stream is an
/// InputError.
///
/// A pipe can be read only once, and a run opens its input several times. So a pipe's bytes are kept in memory.
std::unique_ptr<Inflow> open_inflow(const std::string& path);

/// The same, of bytes in memory.
std::unique_ptr<Inflow> memory_inflow(std::string bytes, const std::string& where);

/// Drops the bytes that were kept of pipes, so that the next run reads them afresh.
ERMINE_API void forget_pipes();

}  // namespace ermine
