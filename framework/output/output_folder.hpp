#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <ermine/base/value.hpp>

namespace ermine {

/// A run's folder. Files are written aside and put in place together at the end, so a run that fails or is
/// stopped leaves the folder as it was. It is locked against other runs for as long as this object lives.
class OutputFolder {
 public:
  /// InputError if the folder holds anything and `overwrite` is false, or if another run is using it.
  OutputFolder(std::filesystem::path path, bool overwrite);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Finished cells are kept here. A folder that holds nothing else belongs to a study that was cut short.
  static constexpr const char* journal_name = ".journal";
  /// Where a file waits until `commit`. Its folder is made.
  [[nodiscard]] std::filesystem::path staged(const std::string& name) const;
  /// Thread-safe.
  void write(const std::string& name, const std::string& content) const;

  /// Lists the files in the summary, writes it, and puts all in place. Files that an earlier run listed are
  /// removed; other files stay, and none of `inputs` is ever replaced.
  void commit(Value summary, const std::vector<std::string>& inputs);

 private:
  std::filesystem::path path_;
  std::filesystem::path staging_;
  std::vector<std::filesystem::path> made_;  ///< folders that did not exist before, innermost first
  int lock_ = -1;
};

/// Writes a whole file under another name and renames it. ComputeError if the disk refuses.
void write_file(const std::filesystem::path& path, const std::string& content);

}  // namespace ermine
