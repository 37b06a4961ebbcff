#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <boost/dll/shared_library.hpp>
#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/loader/first_use_check.hpp>
#include <ermine/loader/locations.hpp>
#include <ermine/loader/registry.hpp>

namespace ermine {
namespace {

namespace fs = std::filesystem;

InputError duplicate_error(const std::string& where, const LoadedPlugin& first, const LoadedPlugin& second) {
  return {where,
          fmt::format("two {} plugins are named {}: {} and {}", first.entry->kind, in_quotes(first.name),
                      first.file.string(), second.file.string()),
          "Rename or remove one of the files"};
}

}  // namespace

Registry::Registry(const std::vector<std::string>& folders) {
  scan(own_folder() / "plugins");
  for (const auto& [name, file] : files_) shipped_.insert(file);
  for (const std::string& folder : folders) {
    if (!fs::is_directory(folder))
      throw InputError(folder, "this plugin folder does not exist", "Give the folder that holds the .so files");
    scan(folder);
  }
  const char* variable = std::getenv("ERMINE_PLUGIN_PATH");  // NOLINT(concurrency-mt-unsafe)
  std::istringstream list(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(list, folder, ':');) scan(folder);
}

void Registry::scan(const fs::path& folder) {
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    if (entry.depth() > 0) entry.disable_recursion_pending();
    if (entry->path().extension() != ".so") continue;
    const fs::path file = fs::weakly_canonical(entry->path(), unreadable);
    const auto same = [&](const auto& known) { return known.second == file; };
    if (std::none_of(files_.begin(), files_.end(), same)) files_.emplace(entry->path().stem(), file);
  }
}

LoadedPlugin Registry::load(const fs::path& file) {
  const std::string name = file.stem();
  const auto refuse = [&](const std::string& what, const std::string& remedy) {
    throw InputError(file.string(), "the plugin " + in_quotes(name) + " " + what, remedy);
  };
  boost::dll::shared_library library;
  try {
    // Unloading would leave dangling virtual tables and exception types.
    library.load(fs::absolute(file),
                 boost::dll::load_mode::rtld_now | static_cast<boost::dll::load_mode::type>(RTLD_NODELETE));
  } catch (const std::exception& error) {
    refuse(fmt::format("cannot be loaded ({})", error.what()), "Rebuild it, or remove the file");
  }
  if (!library.has("ermine_stamp"))
    refuse("is not an ermine plugin", "End its source with ERMINE_PLUGIN(Type, \"summary\")");
  const std::string stamp = &library.get<const char>("ermine_stamp");
  if (stamp != ERMINE_STAMP || !library.has("ermine_plugin")) {
    refuse(fmt::format("was built for {}, and this is '{}'", in_quotes(stamp), ERMINE_STAMP),
           "Rebuild it against this version of ermine");
  }
  return {name, file, &library.get<const PluginEntry>("ermine_plugin")};
}

std::vector<LoadedPlugin> Registry::all(std::vector<std::string>& problems) const {
  std::vector<LoadedPlugin> plugins;
  for (const auto& [name, file] : files_) {
    try {
      plugins.push_back(load(file));
    } catch (const InputError& error) {
      problems.emplace_back(error.what());
    }
  }
  const auto key = [](const LoadedPlugin& plugin) {
    return std::pair(std::string(plugin.entry->kind), plugin.name);
  };
  std::stable_sort(plugins.begin(), plugins.end(),
                   [&](const auto& a, const auto& b) { return key(a) < key(b); });
  for (std::size_t k = 1; k < plugins.size(); ++k) {
    if (key(plugins[k - 1]) == key(plugins[k]))
      problems.emplace_back(duplicate_error("", plugins[k - 1], plugins[k]).what());
  }
  return plugins;
}

std::unique_ptr<Plugin> Registry::create(const std::string& kind, Params& params) const {
  const std::string name = params.name();
  const auto alternatives = [&] {
    std::vector<std::string> problems;
    std::vector<std::string> names;
    for (const LoadedPlugin& plugin : all(problems)) {
      if (plugin.entry->kind == kind) names.push_back(plugin.name);
    }
    return suggest(name, names);
  };
  std::unique_lock lock(mutex_);
  if (!used_.contains({kind, name})) {
    std::vector<LoadedPlugin> matches;
    try {
      for (auto [file, end] = files_.equal_range(name); file != end; ++file)
        matches.push_back(load(file->second));
    } catch (const InputError& error) {
      throw InputError(params.where("name"), error.what(), alternatives());
    }
    std::erase_if(matches, [&](const LoadedPlugin& plugin) { return plugin.entry->kind != kind; });
    if (matches.empty()) {
      throw InputError(params.where("name"), fmt::format("there is no {} plugin {}", kind, in_quotes(name)),
                       alternatives() + "; or add a folder of plugins with --plugin-path");
    }
    if (matches.size() > 1) throw duplicate_error(params.where("name"), matches[0], matches[1]);
    used_.emplace(std::pair(kind, name), matches[0]);
  }
  const LoadedPlugin plugin = used_.at({kind, name});
  lock.unlock();  // a plugin may build another
  std::unique_ptr<Plugin> built(plugin.entry->create(params));
  if (shipped_.contains(plugin.file)) return built;
  return checked_before_use(std::move(built), plugin, params.where("name"));
}

std::vector<fs::path> Registry::used() const {
  const std::lock_guard lock(mutex_);
  std::vector<fs::path> files;
  for (const auto& [key, plugin] : used_) files.push_back(plugin.file);
  return files;
}

std::vector<ParamDoc> Registry::parameters(const LoadedPlugin& plugin) {
  Params params({}, plugin.name, nullptr, true);
  const std::unique_ptr<Plugin> built(plugin.entry->create(params));
  return params.docs();
}

}  // namespace ermine
