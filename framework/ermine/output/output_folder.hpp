#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <ermine/base/value.hpp>

namespace ermine {

class FileList;

/// A run's folder. Files are written aside and put in place together at the end, so a run that fails or is
/// stopped leaves the folder as it was. Only what ermine wrote, and nobody has changed since, is ever replaced
/// or removed. The folder is locked against other runs for as long as this object lives.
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
  [[nodiscard]] bool has_earlier_results() const;
  /// A file that this run reads. It is the user's, whoever wrote it.
  void add_input(const std::filesystem::path& file) { inputs_.push_back(file); }

  /// Where a file waits until `commit`. Its folder is made.
  [[nodiscard]] std::filesystem::path staged(const std::string& name) const;
  /// Thread-safe.
  void write(const std::string& name, const std::string& content) const;
  /// InputError if something of the user's is in the way of this file. `commit` checks every file so.
  void require_room_for(const std::string& name) const;

  /// Lists the files in the summary, writes it, and puts all in place of the earlier run's.
  void commit(Value summary);

 private:
  [[nodiscard]] bool is_input(const std::string& name) const;
  /// Whether the folder already has this file, with the content that is staged.
  [[nodiscard]] bool is_in_place(const std::string& name) const;
  void require_room_for(const std::string& name, const FileList& earlier) const;
  /// Undoes a commit that failed or was killed half way, and clears away what was staged.
  void clear_staging() const;

  std::filesystem::path path_;
  std::filesystem::path incoming_;           ///< this run's files, until they are put in place
  std::filesystem::path outgoing_;           ///< the earlier run's, while they are being replaced
  std::vector<std::filesystem::path> made_;  ///< folders that did not exist before, innermost first
  std::vector<std::filesystem::path> inputs_;
  int lock_ = -1;
};

/// Writes a whole file under another name and renames it. ComputeError if the disk refuses.
void write_file(const std::filesystem::path& path, const std::string& content);

}  // namespace ermine
