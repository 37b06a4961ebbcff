#include <set>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/pipeline/journal.hpp>

// A record is a line "KEY SIZE HASH", and then that many bytes, whose hash that is.
namespace ermine {

namespace fs = std::filesystem;

Journal::Journal(fs::path folder) : folder_(std::move(folder)) {
  std::error_code absent;
  for (const fs::path& path :
       std::set<fs::path>(fs::directory_iterator(folder_, absent), fs::directory_iterator())) {
    std::ifstream file(path, std::ios::binary);
    std::string key;
    std::string hash;
    for (std::size_t size = 0;
         file >> key >> size >> hash && file.get() == '\n' && size <= fs::file_size(path);) {
      const Place place{path, file.tellg(), size};
      std::string record(size, '\0');
      if (!file.read(record.data(), static_cast<std::streamsize>(size)) || hash_of(record) != hash) break;
      places_[key].push_back(place);
    }
  }
}

std::optional<std::string> Journal::Place::read() const {
  std::string record(size, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(start).read(record.data(), std::ssize(record));
  return stream ? std::optional(record) : std::nullopt;
}

std::optional<std::string> Journal::find(const std::string& key) const {
  const auto found = places_.find(key);
  return found != places_.end() ? found->second.back().read() : std::nullopt;
}

std::vector<std::string> Journal::find_all(const std::string& key) const {
  std::vector<std::string> records;
  if (!places_.contains(key)) return records;
  for (const Place& place : places_.at(key)) {
    if (std::optional<std::string> record = place.read()) records.push_back(std::move(*record));
  }
  return records;
}

void Journal::add(const std::string& key, const std::string& record) {
  const std::string header = fmt::format("{} {} {}\n", key, record.size(), hash_of(record));
  const std::lock_guard lock(mutex_);
  if (!file_.is_open()) {
    std::error_code error;
    fs::create_directories(folder_, error);
    if (error) {
      throw InputError(folder_, "the journal's folder cannot be made: " + error.message(),
                       "Move any file of that name, or choose another --out");
    }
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
