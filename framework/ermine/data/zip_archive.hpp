#pragma once

#include <vector>

#include <ermine/data/byte_source.hpp>

namespace ermine {

/// The files of a zip archive, which a workbook and a .npz file are too.
class ERMINE_API ZipArchive {
 public:
  explicit ZipArchive(ByteSource& source);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& hash() const { return hash_; }
  /// Without folders, and without the hidden files that macOS adds.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const;
  /// One file, unpacked. InputError if it is absent, damaged or too large for the memory.
  [[nodiscard]] std::string content(const std::string& name) const;

 private:
  std::string path_;
  std::string bytes_;
  std::string hash_;
  std::vector<std::string> names_;
};

ERMINE_API bool is_zip(ByteSource& source);

}  // namespace ermine
