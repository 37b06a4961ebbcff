#include <algorithm>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/stat.h>

#include <ermine/base/error.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/output/file_list.hpp>
#include <ermine/output/json.hpp>

namespace ermine {
namespace {

namespace fs = std::filesystem;

/// The summary's own hash is that of its text with this in the hash's place.
constexpr std::string_view blank_hash = "0000000000000000";

/// A copy of a folder gives its files new times, in any order, but within moments of each other.
constexpr double seconds_to_copy_a_folder = 2;

bool holds_its_own_hash(const fs::path& summary, const std::string& hash) {
  std::ostringstream content;
  content << std::ifstream(summary, std::ios::binary).rdbuf();
  std::string text = content.str();
  const std::size_t place = text.rfind(hash);
  return place != std::string::npos && hash_of(text.replace(place, hash.size(), blank_hash)) == hash;
}

bool is_summary_of_ermine(const Value& summary) {
  const Value* build = summary.find("build");
  return build != nullptr && build->text.starts_with("ermine ") && summary.find("format_version") != nullptr &&
         summary.find("files") != nullptr;
}

struct FileTimes {
  double made = infinity;  ///< infinite if the file system does not say
  double changed = infinity;
  double touched = infinity;  ///< changed, or only renamed
};

FileTimes times_of(const fs::path& file) {
  const auto seconds = [](const statx_timestamp& time) {
    constexpr double seconds_per_nanosecond = 1e-9;
    return static_cast<double>(time.tv_sec) + seconds_per_nanosecond * time.tv_nsec;
  };
  struct statx status {};
  if (statx(AT_FDCWD, file.c_str(), 0, STATX_BTIME | STATX_MTIME | STATX_CTIME, &status) != 0) return {};
  return {(status.stx_mask & STATX_BTIME) != 0 ? seconds(status.stx_btime) : infinity,
          seconds(status.stx_mtime), seconds(status.stx_ctime)};
}

/// A run writes spec.yaml first and renames it last. A copy is not renamed, or was made after it last changed.
bool is_surely_no_copy(const fs::path& folder) {
  const FileTimes spec = times_of(folder / "spec.yaml");
  return spec.made <= spec.changed && spec.changed < spec.touched;
}

/// For files without a hash. The summary was written last, so a file that changed after it was edited. Only a
/// file that was also made after it may instead be part of a copy of the whole folder.
bool changed_after(const fs::path& file, const fs::path& summary) {
  const FileTimes own = times_of(file);
  const double finished = times_of(summary).changed;
  const bool may_be_copy = own.made >= finished && !is_surely_no_copy(summary.parent_path());
  return own.changed > finished + (may_be_copy ? seconds_to_copy_a_folder : 0);
}

bool is_plain_file(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(fs::symlink_status(file, absent));
}

}  // namespace

std::vector<std::string> files_below(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::sort(names.begin(), names.end());
  return names;
}

bool stays_inside(const fs::path& name) {
  return name.is_relative() && std::find(name.begin(), name.end(), "..") == name.end();
}

fs::path obstacle_before(const fs::path& folder, const fs::path& name) {
  fs::path place = folder;
  for (const fs::path& part : name.parent_path()) {
    place /= part;
    const fs::file_status status = fs::symlink_status(place);
    if (fs::exists(status) && !fs::is_directory(status)) return place;
  }
  return {};
}

std::string hash_of_file(const fs::path& file) {
  if (!is_plain_file(file)) return "";
  try {
    return ByteSource(file).finish();
  } catch (const InputError&) {
    return "";
  }
}

std::string summary_with_file_list(Value summary, const fs::path& folder) {
  std::vector<std::string> names = files_below(folder);
  std::vector<std::string> hashes;
  for (const std::string& name : names) hashes.push_back(hash_of_file(folder / name));
  names.emplace_back(summary_file);
  hashes.emplace_back(blank_hash);
  summary.set("file_hashes", hashes);
  summary.set("files", names);
  std::string text = to_json(summary);
  return text.replace(text.rfind(blank_hash), blank_hash.size(), hash_of(text));
}

FileList::FileList(const fs::path& summary) : summary_(summary) {
  if (!is_plain_file(summary)) return;
  const Value content = read_json_file(summary);
  if (!is_summary_of_ermine(content)) return;
  const std::vector<Value>& names = content.find("files")->items;
  std::vector<Value> hashes(names.size());
  if (const Value* listed = content.find("file_hashes")) {
    hashes = listed->items;
    if (hashes.empty() || hashes.size() != names.size() || !holds_its_own_hash(summary, hashes.back().text))
      return;
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (stays_inside(names[k].text)) hashes_[names[k].text] = hashes[k].text;
  }
}

std::vector<std::string> FileList::names() const {
  std::vector<std::string> all;
  for (const auto& [name, hash] : hashes_) all.push_back(name);
  return all;
}

bool FileList::is_unchanged(const fs::path& folder, const std::string& name) const {
  const fs::path file = folder / name;
  if (!lists(name) || !obstacle_before(folder, name).empty() || !is_plain_file(file)) return false;
  if (name == summary_file) return FileList(file).hashes_ == hashes_;
  const std::string& hash = hashes_.at(name);
  return hash.empty() ? !changed_after(file, summary_) : hash_of_file(file) == hash;
}

}  // namespace ermine
