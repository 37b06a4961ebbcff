#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>

#include <ermine/base/array.hpp>

namespace ermine {

/// Finished cells on disk, so that a study can resume and shards can merge. Each run appends to a file of its
/// own, and each record has a checksum, so one that was cut short by a kill or a full disk is passed over. A
/// key is one word. Thread-safe.
class Journal {
 public:
  /// Records of `folder` are known at once; new ones are written there.
  explicit Journal(std::filesystem::path folder);

  /// The latest record under this key.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  /// Every record under this key, from the earliest.
  [[nodiscard]] std::vector<std::string> find_all(const std::string& key) const;
  /// ComputeError if the disk refuses.
  void add(const std::string& key, const std::string& record);

  [[nodiscard]] bool empty() const { return places_.empty(); }

 private:
  struct Place {
    std::filesystem::path file;
    std::streamoff start;
    std::size_t size;

    [[nodiscard]] std::optional<std::string> read() const;
  };
  std::filesystem::path folder_;
  std::map<std::string, std::vector<Place>> places_;
  std::mutex mutex_;
  std::ofstream file_;
};

}  // namespace ermine
