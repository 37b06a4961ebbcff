#include <algorithm>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/output/json.hpp>
#include <ermine/output/output_folder.hpp>

namespace ermine {
namespace {

namespace fs = std::filesystem;

constexpr const char* summary_file = "summary.json";
constexpr const char* staging_folder = ".partial";

bool holds_files(const fs::path& folder) {
  return std::any_of(fs::directory_iterator(folder), fs::directory_iterator(),
                     [](const fs::directory_entry& entry) {
                       return entry.path().filename() != staging_folder &&
                              entry.path().filename() != OutputFolder::journal_name;
                     });
}

bool is_input(const fs::path& file, const std::vector<std::string>& inputs) {
  std::error_code absent;
  return std::any_of(inputs.begin(), inputs.end(),
                     [&](const std::string& input) { return fs::equivalent(file, input, absent); });
}

void remove_listed_files(const fs::path& folder, const std::vector<std::string>& inputs) {
  const Value earlier = read_json_file(folder / summary_file);
  const Value* files = earlier.find("files");
  if (files == nullptr) return;
  fs::remove(folder / summary_file);
  const std::string inside = fs::canonical(folder) / "";
  for (const Value& name : files->items) {
    const fs::path file = fs::weakly_canonical(folder / name.text);
    if (!file.string().starts_with(inside) || !fs::is_regular_file(file) || is_input(file, inputs)) continue;
    std::error_code not_empty;
    for (fs::path gone = file; gone.string().starts_with(inside) && fs::remove(gone, not_empty);)
      gone = gone.parent_path();
  }
}

}  // namespace

void write_file(const fs::path& path, const std::string& content) {
  const fs::path partial = path.string() + ".partial";
  std::ofstream file(partial, std::ios::binary);
  file << content;
  file.close();
  if (!file) {
    const std::string reason = std::strerror(errno);  // NOLINT(concurrency-mt-unsafe)
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw ComputeError(path.string() + " could not be written: " + reason +
                       ". Free some space, or choose another --out");
  }
  fs::rename(partial, path);
}

OutputFolder::OutputFolder(fs::path path, bool overwrite)
    : path_(std::move(path)), staging_(path_ / staging_folder) {
  std::error_code error;
  for (fs::path folder = path_; !folder.empty() && !fs::exists(folder, error) && !error;
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  fs::create_directories(path_, error);
  if (error || access(path_.c_str(), W_OK) != 0)
    throw InputError(path_, "this folder cannot be written to", "Choose another with --out");
  if (!overwrite && holds_files(path_)) {
    throw InputError(path_, "this folder is not empty",
                     "Choose another with --out, or replace its results with --overwrite");
  }
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw InputError(path_, "another run is writing to this folder",
                     "Wait for it, or choose another with --out");
  }
  fs::remove_all(staging_);
}

OutputFolder::~OutputFolder() {
  std::error_code not_empty;
  fs::remove_all(staging_, not_empty);
  for (const fs::path& folder : made_) fs::remove(folder, not_empty);
  close(lock_);
}

fs::path OutputFolder::staged(const std::string& name) const {
  fs::path file = staging_ / name;
  fs::create_directories(file.parent_path());
  return file;
}

void OutputFolder::write(const std::string& name, const std::string& content) const {
  write_file(staged(name), content);
}

void OutputFolder::commit(Value summary, const std::vector<std::string>& inputs) {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(staged(""))) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(staging_));
  }
  std::sort(names.begin(), names.end());
  names.emplace_back(summary_file);  // last, so that a folder with a summary is complete
  for (const std::string& name : names) {
    if (is_input(path_ / name, inputs))
      throw InputError(path_ / name, "a result would replace this input", "Choose another --out");
  }
  summary.set("files", names);
  write(summary_file, to_json(summary));
  check_interrupt();
  remove_listed_files(path_, inputs);
  for (const std::string& name : names) {
    fs::create_directories((path_ / name).parent_path());
    fs::rename(staging_ / name, path_ / name);
  }
}

}  // namespace ermine
