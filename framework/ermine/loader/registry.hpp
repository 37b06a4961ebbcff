#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include <ermine/model/plugin.hpp>

namespace ermine {

struct LoadedPlugin {
  std::string name;
  std::filesystem::path file;
  const PluginEntry* entry;
};

/// Finds plugins by file name, and loads each on first use. Libraries are never unloaded. Thread-safe.
class Registry : public PluginSource {
 public:
  /// Searches the shipped plugins, then `folders`, then those in the variable ERMINE_PLUGIN_PATH.
  explicit Registry(const std::vector<std::string>& folders = {});

  [[nodiscard]] std::unique_ptr<Plugin> create(const std::string& kind, Params& params) const override;

  /// Every plugin that loads, by kind and name. Why the others do not is added to `problems`.
  [[nodiscard]] std::vector<LoadedPlugin> all(std::vector<std::string>& problems) const;
  /// The files of the plugins that were created so far.
  [[nodiscard]] std::vector<std::filesystem::path> used() const;

  /// InputError if the file is broken, no plugin, or built for another interface.
  static LoadedPlugin load(const std::filesystem::path& file);
  /// The parameters that its constructor reads.
  static std::vector<ParamDoc> parameters(const LoadedPlugin& plugin);

 private:
  void scan(const std::filesystem::path& folder);

  std::multimap<std::string, std::filesystem::path> files_;
  std::set<std::filesystem::path> shipped_;  ///< the others are checked before use
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::string, std::string>, LoadedPlugin> used_;
};

}  // namespace ermine
