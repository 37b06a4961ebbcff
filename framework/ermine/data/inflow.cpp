#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>

#include <archive.h>
#include <zlib.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/data/inflow.hpp>

namespace ermine {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t packed_piece = std::size_t{1} << 16U;
constexpr std::size_t longest_signature = 10;

[[noreturn]] void refuse_damage(const std::string& where, const char* reason) {
  throw InputError(where,
                   std::string("the file is cut short or damaged (") +
                       (reason != nullptr ? reason : "it ends too early") + ")",
                   "Copy or download it again");
}

class FileInflow : public Inflow {
 public:
  explicit FileInflow(const std::string& path)
      : path_(path), file_(std::fopen(path.c_str(), "rb"), std::fclose) {
    if (!file_) refuse();
    std::error_code no_size;
    size_ = static_cast<double>(std::filesystem::file_size(path, no_size));
  }
  std::size_t pull(char* into, std::size_t count) override {
    const std::size_t got = std::fread(into, 1, count, file_.get());
    check_interrupt();
    if (std::ferror(file_.get()) != 0) refuse();
    read_ += static_cast<double>(got);
    return got;
  }
  [[nodiscard]] double share_read() const override { return read_ < size_ ? read_ / size_ : 1; }

 private:
  [[noreturn]] void refuse() const {
    throw InputError(path_, std::strerror(errno), "Check the path and its permissions");
  }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  double size_ = 0;
  double read_ = 0;
};

class MemoryInflow : public Inflow {
 public:
  explicit MemoryInflow(std::shared_ptr<const std::string> bytes) : bytes_(std::move(bytes)) {}
  std::size_t pull(char* into, std::size_t count) override {
    const std::size_t got = bytes_->copy(into, count, read_);
    read_ += got;
    return got;
  }
  [[nodiscard]] double share_read() const override {
    return read_ < bytes_->size() ? static_cast<double>(read_) / static_cast<double>(bytes_->size()) : 1;
  }

 private:
  std::shared_ptr<const std::string> bytes_;
  std::size_t read_ = 0;
};

std::string all_of(Inflow& inflow, const std::string& where) {
  std::string bytes;
  std::string piece(packed_piece, '\0');
  while (const std::size_t got = inflow.pull(piece.data(), piece.size())) {
    require_memory(2 * static_cast<double>(bytes.size()) / sizeof(double), where, "its content");
    bytes.append(piece, 0, got);
  }
  return bytes;
}

/// One gzip member after another. zlib's own gzread would take a member that is cut inside its first two bytes
/// for the end of the file, and libarchive does not verify gzip's checksum.
class GzipInflow : public Inflow {
 public:
  GzipInflow(std::unique_ptr<Inflow> packed, std::string where)
      : packed_(std::move(packed)), where_(std::move(where)), piece_(packed_piece, '\0') {
    constexpr int expect_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + expect_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  GzipInflow(const GzipInflow&) = delete;
  GzipInflow& operator=(const GzipInflow&) = delete;
  ~GzipInflow() override { inflateEnd(&stream_); }

  std::size_t pull(char* into, std::size_t count) override {
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = static_cast<uInt>(count);
    while (stream_.avail_out > 0 && (refill() || inside_member_)) {
      if (!inside_member_ && *stream_.next_in == 0) {  // padding, as tape archivers add it
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) refuse_damage(where_, stream_.msg);
      inside_member_ = status == Z_OK;
      if (!inside_member_) inflateReset(&stream_);
    }
    return count - stream_.avail_out;
  }
  [[nodiscard]] double share_read() const override { return packed_->share_read(); }

 private:
  bool refill() {
    if (stream_.avail_in > 0) return true;
    stream_.next_in = reinterpret_cast<Bytef*>(piece_.data());
    stream_.avail_in = static_cast<uInt>(packed_->pull(piece_.data(), piece_.size()));
    return stream_.avail_in > 0;
  }

  std::unique_ptr<Inflow> packed_;
  std::string where_;
  std::string piece_;
  z_stream stream_{};
  bool inside_member_ = false;
};

/// bz2, xz or zstd.
class FilterInflow : public Inflow {
 public:
  FilterInflow(std::string packed, int filter, std::string where)
      : packed_(std::move(packed)), where_(std::move(where)), reader_(archive_read_new(), archive_read_free) {
    archive_entry* entry = nullptr;
    archive_read_support_filter_by_code(reader_.get(), filter);
    archive_read_support_format_raw(reader_.get());
    require(archive_read_open_memory(reader_.get(), packed_.data(), packed_.size()) == ARCHIVE_OK &&
            archive_read_next_header(reader_.get(), &entry) == ARCHIVE_OK);
  }
  std::size_t pull(char* into, std::size_t count) override {
    const la_ssize_t got = archive_read_data(reader_.get(), into, count);
    require(got > 0 || (got == 0 && share_read() == 1));  // bytes that are left over are a stream that was cut
    return got;
  }
  [[nodiscard]] double share_read() const override {
    return static_cast<double>(archive_filter_bytes(reader_.get(), -1)) / static_cast<double>(packed_.size());
  }

 private:
  void require(bool good) const {
    if (!good) refuse_damage(where_, archive_error_string(reader_.get()));
  }

  std::string packed_;
  std::string where_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_;
};

std::unique_ptr<Inflow> unpacked(std::unique_ptr<Inflow> stored, std::string_view start,
                                 const std::string& where) {
  if (start.starts_with("\x1F\x8B")) return std::make_unique<GzipInflow>(std::move(stored), where);
  int filter = ARCHIVE_FILTER_NONE;
  if (start.starts_with("BZh") && start.ends_with("1AY&SY")) filter = ARCHIVE_FILTER_BZIP2;
  if (start.starts_with("\3757zXZ\0"sv)) filter = ARCHIVE_FILTER_XZ;
  if (start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("P*M\x18")) filter = ARCHIVE_FILTER_ZSTD;
  if (filter == ARCHIVE_FILTER_NONE) return stored;
  return std::make_unique<FilterInflow>(all_of(*stored, where), filter, where);
}

std::unique_ptr<Inflow> unpacked(const std::shared_ptr<const std::string>& bytes, const std::string& where) {
  return unpacked(std::make_unique<MemoryInflow>(bytes), std::string_view(*bytes).substr(0, longest_signature),
                  where);
}

std::mutex pipes_mutex;
std::map<std::string, std::shared_ptr<const std::string>> kept_pipes;

std::shared_ptr<const std::string> pipe_content(const std::string& path) {
  const std::lock_guard lock(pipes_mutex);
  std::shared_ptr<const std::string>& kept = kept_pipes[path];
  if (!kept) {
    FileInflow pipe(path);
    kept = std::make_shared<const std::string>(all_of(pipe, path));
  }
  return kept;
}

}  // namespace

std::unique_ptr<Inflow> open_inflow(const std::string& path) {
  if (std::error_code unknown; std::filesystem::is_fifo(path, unknown))
    return unpacked(pipe_content(path), path);
  std::string start(longest_signature, '\0');
  start.resize(FileInflow(path).pull(start.data(), start.size()));
  return unpacked(std::make_unique<FileInflow>(path), start, path);
}

std::unique_ptr<Inflow> memory_inflow(std::string bytes, const std::string& where) {
  return unpacked(std::make_shared<const std::string>(std::move(bytes)), where);
}

void forget_pipes() {
  const std::lock_guard lock(pipes_mutex);
  kept_pipes.clear();
}

}  // namespace ermine
