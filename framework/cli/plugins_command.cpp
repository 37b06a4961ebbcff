#include <fmt/core.h>

#include <ermine/base/text.hpp>
#include <ermine/cli/commands.hpp>
#include <ermine/loader/registry.hpp>

namespace ermine {
namespace {

void describe_plugin(const LoadedPlugin& plugin) {
  fmt::print("{} {}: {}\n  from {}\n", plugin.entry->kind, plugin.name, plugin.entry->summary,
             plugin.file.string());
  for (const ParamDoc& doc : Registry::parameters(plugin)) {
    const std::string fallback =
        doc.fallback.empty() || doc.fallback == "required" ? doc.fallback : "default " + doc.fallback;
    fmt::print("  {}: {}{}\n      {}\n", doc.name, doc.type, fallback.empty() ? "" : "; " + fallback, doc.help);
  }
}

}  // namespace

int plugins_command(const CommandLine& line) {
  std::vector<std::string> problems;
  std::vector<std::string> names;
  std::string kind;
  bool found = line.subject.empty();
  for (const LoadedPlugin& plugin : Registry(line.plugin_folders).all(problems)) {
    names.push_back(plugin.name);
    if (line.subject.empty()) {
      if (kind != plugin.entry->kind) fmt::print("{}\n", kind = plugin.entry->kind);
      fmt::print("  {:<20}{}\n", plugin.name, plugin.entry->summary);
    } else if (plugin.name == line.subject) {
      describe_plugin(plugin);
      found = true;
    }
  }
  for (const std::string& problem : problems) fmt::print(stderr, "error: {}\n", problem);
  if (!found)
    throw InputError("", "there is no plugin " + in_quotes(line.subject), suggest(line.subject, names));
  return problems.empty() ? 0 : 2;
}

}  // namespace ermine
