#pragma once

#include <ermine/model/params.hpp>
#include <ermine/pipeline/outline.hpp>
#include <ermine/pipeline/stored_cell.hpp>

// The migration of shards in format 1, which version 0.1.0 wrote. It describes stored files, so it must not
// follow later changes to settings, defaults or structs.
namespace ermine::format_one {

StoredCell read_record(const std::string& record);

/// The journal's key of each cell of the study that has this saved spec. Only outside plugins are loaded.
std::map<Index, std::string> cell_keys(const Value& saved_spec, const Outline& outline,
                                       const PluginSource& plugins);

/// One key of a spec, as format 1 saved it.
struct Setting {
  enum class Type { number, numbers, flag, texts, as_typed, nested };

  std::string name;
  Type type;
  std::string fallback;  ///< its default as YAML; "" if it has none, or one that depends on other settings
  std::string kind;      ///< of a nested setting, such as "loss" or "noise"
};

/// The settings of a plugin, section or step, in the order in which they were saved. Null for an outside
/// plugin.
const std::vector<Setting>* settings_of(const std::string& kind, const std::string& name);

struct StepNeeds {
  std::string name;
  std::string needs;  ///< the step that it brings with it, or ""
};

/// In the order in which they were saved.
const std::vector<StepNeeds>& steps();

}  // namespace ermine::format_one
