#include <set>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/pipeline/journal.hpp>

// A record is a line "KEY SIZE HASH", and then that many bytes. KEY and HASH are hashes, of the key and the
// bytes.
namespace ermine {

namespace fs = std::filesystem;

Journal::Journal(fs::path folder) : folder_(std::move(folder)) { consult(folder_); }

void Journal::consult(const fs::path& folder) {
  std::error_code absent;
  for (const fs::path& path :
       std::set<fs::path>(fs::directory_iterator(folder, absent), fs::directory_iterator())) {
    std::ifstream file(path, std::ios::binary);
    std::string key;
    std::string hash;
    for (std::size_t size = 0;
         file >> key >> size >> hash && file.get() == '\n' && size <= fs::file_size(path);) {
      const Place place{path, file.tellg(), size};
      std::string record(size, '\0');
      if (!file.read(record.data(), static_cast<std::streamsize>(size)) || hash_of(record) != hash) break;
      places_.insert_or_assign(key, place);
    }
  }
}

std::optional<std::string> Journal::find(const std::string& key) const {
  const auto found = places_.find(hash_of(key));
  if (found == places_.end()) return std::nullopt;
  std::string record(found->second.size, '\0');
  std::ifstream file(found->second.file, std::ios::binary);
  file.seekg(found->second.start).read(record.data(), std::ssize(record));
  return file ? std::optional(record) : std::nullopt;
}

void Journal::add(const std::string& key, const std::string& record) {
  const std::string header = fmt::format("{} {} {}\n", hash_of(key), record.size(), hash_of(record));
  const std::lock_guard lock(mutex_);
  if (!file_.is_open()) {
    std::error_code reported_below;
    fs::create_directories(folder_, reported_below);
    int number = 1;
    while (fs::exists(folder_ / fmt::format("{:06}", number))) ++number;
    file_.open(folder_ / fmt::format("{:06}", number), std::ios::binary);
  }
  if (!(file_ << header << record).flush()) {
    throw ComputeError(folder_.string() +
                       " could not be written. Free some space and run the same command, which resumes");
  }
}

}  // namespace ermine
