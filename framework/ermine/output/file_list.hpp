#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <ermine/base/value.hpp>

namespace ermine {

inline constexpr const char* summary_file = "summary.json";

/// The text of summary.json for a folder of new results. It lists every file there, and itself, with a hash.
std::string summary_with_file_list(Value summary, const std::filesystem::path& folder);

/// The files that a run wrote, according to its summary.json. Empty if ermine did not write that summary, or if
/// it was edited since.
class FileList {
 public:
  explicit FileList(const std::filesystem::path& summary);

  /// Relative to the results' folder, and inside it.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool lists(const std::string& name) const { return hashes_.contains(name); }
  /// Whether the file of this name in `folder` is listed, and is still as the run wrote it.
  [[nodiscard]] bool is_unchanged(const std::filesystem::path& folder, const std::string& name) const;

 private:
  std::filesystem::path summary_;
  std::map<std::string, std::string> hashes_;  ///< by name; "" from version 0.1.0, which kept none
};

/// The files below a folder, relative to it and in order.
std::vector<std::string> files_below(const std::filesystem::path& folder);

/// Whether this relative name stays inside its folder.
bool stays_inside(const std::filesystem::path& name);

/// The first of the folders on the way to `name` whose place is taken by a file or a link; empty if none is.
std::filesystem::path obstacle_before(const std::filesystem::path& folder, const std::filesystem::path& name);

/// "" if it is no plain file that can be read.
std::string hash_of_file(const std::filesystem::path& file);

}  // namespace ermine
