#pragma once

#include <cstdio>
#include <deque>
#include <string>
#include <vector>

namespace ermine {

/// A flag that sets one key of a spec.
struct SettingFlag {
  /// `on` sets its key to true, and `step` adds the step that it names.
  enum class Shape { text, list, yaml, on, step };
  std::string name;
  std::string path;
  Shape shape;
  std::string help;
  std::vector<std::string> given;
};

/// Of every command that takes a data file, and those of one alone.
std::vector<SettingFlag> file_flags();
std::vector<SettingFlag> audit_flags();
std::vector<SettingFlag> suggest_flags();

class Team;

struct CommandLine {
  std::deque<SettingFlag> flags;
  std::string subject;  ///< the spec, the data file or the plugin's name
  std::vector<std::string> overrides;
  std::vector<std::string> plugin_folders;
  std::string out;
  bool overwrite = false;
  bool fresh = false;
  bool markdown = false;
  std::string shard;
  std::vector<std::string> shard_folders;
  Team* team = nullptr;
};

struct Results;
class OutputFolder;

/// Writes lines that may hold users' text, with nothing in them that a terminal would obey.
void print_lines(const std::string& text, std::FILE* stream = stdout);

/// Prints a run's findings, and gives 0 or throws its failure.
int finish(const Results& results, const OutputFolder& folder);

// Each returns the exit code, or throws.
int run_command(const CommandLine& line);
int audit_command(const CommandLine& line);
int suggest_command(const CommandLine& line);
int merge_command(const CommandLine& line);
int check_command(const CommandLine& line);
int plugins_command(const CommandLine& line);

}  // namespace ermine
