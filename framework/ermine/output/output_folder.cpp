#include <algorithm>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/output/file_list.hpp>
#include <ermine/output/output_folder.hpp>

namespace ermine {
namespace {

namespace fs = std::filesystem;

constexpr const char* staging_folder = ".ermine-staging";

bool holds_files(const fs::path& folder) {
  // A run of version 0.1.0 that was killed left `.partial` behind, and its study may still be resumed.
  return std::any_of(
      fs::directory_iterator(folder), fs::directory_iterator(), [](const fs::directory_entry& entry) {
        const fs::path name = entry.path().filename();
        return name != staging_folder && name != OutputFolder::journal_name && name != ".partial";
      });
}

bool is_taken(const fs::path& place) { return fs::exists(fs::symlink_status(place)); }

void move_file(const std::string& name, const fs::path& from, const fs::path& to) {
  fs::create_directories((to / name).parent_path());
  fs::rename(from / name, to / name);
}

/// Removes the folders that held this file, as far as they are now empty.
void remove_emptied_folders(const fs::path& folder, const fs::path& name) {
  for (fs::path inner = name.parent_path(); !inner.empty(); inner = inner.parent_path()) {
    if (rmdir((folder / inner).c_str()) != 0) return;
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
    : path_(std::move(path)),
      incoming_(path_ / staging_folder / "new"),
      outgoing_(path_ / staging_folder / "old") {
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
  try {
    clear_staging();
  } catch (...) {
    close(lock_);
    throw;
  }
}

OutputFolder::~OutputFolder() {
  try {
    clear_staging();
  } catch (const std::exception&) {
    // The earlier results stay in the staging folder, and the next run here puts them back.
  }
  for (const fs::path& folder : made_) rmdir(folder.c_str());
  close(lock_);
}

void OutputFolder::clear_staging() const {
  // The new summary is the last file to move, so while it is staged the commit is not complete.
  if (fs::exists(outgoing_) && fs::exists(incoming_ / summary_file)) {
    const FileList incoming(incoming_ / summary_file);
    for (const std::string& name : incoming.names()) {
      if (fs::exists(incoming_ / name) || !incoming.is_unchanged(path_, name)) continue;
      move_file(name, path_, incoming_);
      remove_emptied_folders(path_, name);
    }
    for (const std::string& name : files_below(outgoing_)) {
      if (!is_taken(path_ / name)) move_file(name, outgoing_, path_);
    }
  }
  fs::remove_all(outgoing_);
  fs::remove_all(incoming_);
  rmdir((path_ / staging_folder).c_str());
}

bool OutputFolder::has_earlier_results() const { return FileList(path_ / summary_file).lists(summary_file); }

fs::path OutputFolder::staged(const std::string& name) const {
  if (!stays_inside(name)) throw ComputeError(name + " is no name for a file of results");
  fs::path file = incoming_ / name;
  fs::create_directories(file.parent_path());
  return file;
}

void OutputFolder::write(const std::string& name, const std::string& content) const {
  write_file(staged(name), content);
}

bool OutputFolder::is_input(const std::string& name) const {
  std::error_code absent;
  return std::any_of(inputs_.begin(), inputs_.end(),
                     [&](const fs::path& input) { return fs::equivalent(path_ / name, input, absent); });
}

bool OutputFolder::is_in_place(const std::string& name) const {
  const std::string hash = hash_of_file(path_ / name);
  return !hash.empty() && hash == hash_of_file(incoming_ / name);
}

void OutputFolder::require_room_for(const std::string& name) const {
  require_room_for(name, FileList(path_ / summary_file));
}

void OutputFolder::require_room_for(const std::string& name, const FileList& earlier) const {
  const char* remedy = "Move it, or choose another --out";
  if (const fs::path obstacle = obstacle_before(path_, name); !obstacle.empty())
    throw InputError(obstacle, "the results need a folder of this name, and this is a file or a link", remedy);
  if (!is_taken(path_ / name)) return;
  const bool replaceable = !is_input(name) && earlier.is_unchanged(path_, name);
  if (replaceable || is_in_place(name)) return;
  if (is_input(name)) throw InputError(path_ / name, "a result would replace this input", remedy);
  if (earlier.lists(name))
    throw InputError(path_ / name, "a result would replace this file, which was changed after ermine wrote it",
                     remedy);
  throw InputError(path_ / name, "a result would replace this, and nothing shows that ermine wrote it as it is",
                   remedy);
}

void OutputFolder::commit(Value summary) {
  fs::create_directories(incoming_);
  std::vector<std::string> names = files_below(incoming_);
  write(summary_file, summary_with_file_list(std::move(summary), incoming_));
  names.emplace_back(summary_file);  // last, so that a folder with a summary is complete

  const FileList earlier(path_ / summary_file);
  require_room_for(summary_file, earlier);  // first, because without it no other file is known to be ermine's
  for (const std::string& name : names) require_room_for(name, earlier);
  std::vector<std::string> replaced = earlier.names();
  std::erase_if(replaced,
                [&](const std::string& name) { return is_input(name) || !earlier.is_unchanged(path_, name); });
  // The earlier summary leaves first, so that no mixture of two runs looks complete.
  std::partition(replaced.begin(), replaced.end(),
                 [](const std::string& name) { return name == summary_file; });
  check_interrupt();

  try {
    fs::create_directories(outgoing_);
    for (const std::string& name : replaced) move_file(name, path_, outgoing_);
    for (const std::string& name : names) {
      if (!is_taken(path_ / name)) move_file(name, incoming_, path_);  // else it is in place already
    }
  } catch (const fs::filesystem_error& error) {
    throw ComputeError(error.path1().string() + " could not be moved or made: " + error.code().message() +
                       ". Check the folder's permissions and free space, or choose another --out");
  }
  for (const std::string& name : replaced) remove_emptied_folders(path_, name);
}

}  // namespace ermine
