#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <iconv.h>
#include <xxhash.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>

namespace ermine {

constexpr std::size_t piece = std::size_t{1} << 18U;
/// Once so many bytes are unpacked, their rate of compression is taken to hold for the whole file.
constexpr double telling_bytes = 1 << 26U;

struct ByteSource::Stream {
  std::unique_ptr<Inflow> inflow;
  double bytes_read = 0;
  std::unique_ptr<XXH64_state_t, decltype(&XXH64_freeState)> hash{XXH64_createState(), XXH64_freeState};
};

ByteSource::ByteSource(std::string path, std::unique_ptr<Inflow> inflow)
    : path_(std::move(path)), stream_(std::make_unique<Stream>()) {
  stream_->inflow = std::move(inflow);
  XXH64_reset(stream_->hash.get(), 0);
}

ByteSource::ByteSource(const std::string& path) : ByteSource(path, open_inflow(path)) {}

ByteSource::ByteSource(const std::string& where, std::string bytes)
    : ByteSource(where, memory_inflow(std::move(bytes), where)) {}

ByteSource::~ByteSource() = default;

double ByteSource::share_read() const { return stream_->inflow->share_read(); }

std::size_t ByteSource::fetch(std::string& into, std::size_t count) {
  std::size_t total = 0;
  while (total < count) {
    const std::size_t start = into.size();
    const std::size_t wanted = std::min(piece, count - total);
    require_memory(static_cast<double>(start) / 4, path_, "its content");
    into.resize(start + wanted);
    const std::size_t got = stream_->inflow->pull(into.data() + start, wanted);
    into.resize(start + got);
    if (got == 0) break;
    XXH64_update(stream_->hash.get(), into.data() + start, got);
    total += got;
    stream_->bytes_read += static_cast<double>(got);
    if (stream_->bytes_read > telling_bytes)
      require_memory(stream_->bytes_read / share_read() / sizeof(double), path_, "its content, once unpacked,");
    check_interrupt();
  }
  return total;
}

std::string_view ByteSource::peek(std::size_t count) {
  if (ahead_.size() - used_ < count) fetch(ahead_, count - (ahead_.size() - used_));
  return std::string_view(ahead_).substr(used_, count);
}

bool ByteSource::read(std::string& into, std::size_t count) {
  // The file's size bounds what a damaged header can claim. A pipe has none.
  std::error_code no_size;
  const std::size_t stored = into.empty() ? std::filesystem::file_size(path_, no_size) : 0;
  if (!no_size && stored > 0) {
    require_memory(static_cast<double>(std::min(count, stored)) / 8, path_, "its content");
    into.reserve(std::min(count, stored + piece));
  }
  const std::size_t waiting = std::min(count, ahead_.size() - used_);
  into.append(ahead_, used_, waiting);
  used_ += waiting;
  return waiting + fetch(into, count - waiting) > 0;
}

void ByteSource::decode(const std::string& encoding) {
  std::string rest;
  read(rest);
  ahead_ = to_utf8(rest, encoding, path_);
  used_ = 0;
}

std::string ByteSource::finish() {
  for (std::string rest; fetch(rest, std::size_t{1} << 16U) > 0;) rest.clear();
  return fmt::format("{:016x}", XXH64_digest(stream_->hash.get()));
}

std::string hash_of(std::string_view bytes) {
  return fmt::format("{:016x}", XXH64(bytes.data(), bytes.size(), 0));
}

std::string to_utf8(std::string_view bytes, const std::string& encoding, const std::string& where) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(where, "there is no encoding " + in_quotes(encoding), "`iconv --list` names them all");
  }
  std::string text(3 * bytes.size(), '\0');
  char* from = const_cast<char*>(bytes.data());  // iconv does not write to its input
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (left > 0 || text.find('\0') != std::string::npos) {
    throw InputError(
        where, "this is not " + encoding + " text",
        "Save it as UTF-8, or name a data file's encoding with --encoding (windows-1252, UTF-16, ...)");
  }
  return text;
}

}  // namespace ermine
