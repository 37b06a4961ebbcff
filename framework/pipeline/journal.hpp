#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>

#include <ermine/base/array.hpp>

namespace ermine {

/// Finished cells on disk, so that a study can resume. Each run appends to a file of its own, and each record
/// has a checksum, so one that was cut short by a kill or a full disk is passed over. Thread-safe.
class Journal {
 public:
  /// Records of `folder` are known at once; new ones are written there.
  explicit Journal(std::filesystem::path folder);

  /// Also knows the records of another run's journal.
  void consult(const std::filesystem::path& folder);
  /// The latest record under this key.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  /// ComputeError if the disk refuses.
  void add(const std::string& key, const std::string& record);

  [[nodiscard]] bool empty() const { return places_.empty(); }

 private:
  struct Place {
    std::filesystem::path file;
    std::streamoff start;
    std::size_t size;
  };
  std::filesystem::path folder_;
  std::map<std::string, Place> places_;
  std::mutex mutex_;
  std::ofstream file_;
};

}  // namespace ermine
