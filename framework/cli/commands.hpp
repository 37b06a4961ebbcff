#pragma once

#include <string>
#include <vector>

namespace ermine {

struct CommandLine {
  std::string subject;  ///< the spec, the data file or the plugin's name
  std::vector<std::string> overrides;
  std::vector<std::string> plugin_folders;
  std::string out;
  bool overwrite = false;
};

// Each returns the exit code, or throws.
int run_command(const CommandLine& line);
int check_command(const CommandLine& line);
int plugins_command(const CommandLine& line);

}  // namespace ermine
