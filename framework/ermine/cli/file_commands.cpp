#include <set>

#include <ermine/cli/commands.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/pipeline/file_spec.hpp>
#include <ermine/pipeline/study.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

void add_step(Spec& spec, const std::string& name) {
  if (spec.find(name) == nullptr) spec.set("steps." + name, Value::empty(Value::Kind::map));
}

/// Each flag sets one key of the spec; then come the overrides.
void apply_flags(const CommandLine& line, Spec& spec) {
  // A new list of steps goes first, so that it does not drop the steps that flags ask for.
  const auto lists_steps = [](const std::string& assignment) { return assignment.starts_with("steps="); };
  for (const std::string& assignment : line.overrides) {
    if (lists_steps(assignment)) spec.override_with(assignment);
  }
  for (const SettingFlag& flag : line.flags) {
    if (flag.given.empty()) continue;
    if (flag.shape == SettingFlag::Shape::step) {
      add_step(spec, flag.path);
      continue;
    }
    const Origin origin{flag.name, "."};
    Value value;
    for (const std::string& text : flag.given) {
      Value item = flag.shape == SettingFlag::Shape::yaml ? parse_yaml(text, origin) : Value(text);
      item.origin = origin;
      flag.shape == SettingFlag::Shape::list ? value.append(item) : void(value = item);
    }
    value.origin = origin;
    spec.set(flag.path, value);
  }
  for (const std::string& assignment : line.overrides) {
    if (!lists_steps(assignment)) spec.override_with(assignment);
  }
}

std::string data_name(const CommandLine& line) {
  const std::filesystem::path file = std::filesystem::path(line.subject).filename();
  const bool packed = std::set<std::string>{".gz", ".bz2", ".xz", ".zst", ".zip"}.contains(file.extension());
  return file == "-" ? "stdin" : (packed ? file.stem() : file).stem();
}

int run_on_file(const CommandLine& line, Spec spec, const std::string& command,
                const std::string& default_folder) {
  const Registry plugins(line.plugin_folders);
  const std::filesystem::path file = std::filesystem::path(line.subject).filename();
  OutputFolder folder(line.out.empty() ? default_folder : line.out, line.overwrite);
  const RunOptions chosen = choose_loss(spec, plugins);
  Study study(std::move(spec), plugins, "ermine " + command + " of " + file.string());
  return finish(study.run(folder, chosen), folder);
}

}  // namespace

int audit_command(const CommandLine& line) {
  Spec spec = spec_for_file(line.subject, "[loo, diagnose]");
  apply_flags(line, spec);
  if (spec.find("design.group") != nullptr) add_step(spec, "delete");
  // A penalty that is given by its name alone is tuned.
  const Value* penalty = spec.find("penalty");
  if (penalty != nullptr && penalty->is_scalar() && penalty->show() != "none") add_step(spec, "tune");
  return run_on_file(line, std::move(spec), "audit", "results/" + data_name(line) + "_audit");
}

int suggest_command(const CommandLine& line) {
  Spec spec = spec_for_file(line.subject, "[suggest]");
  spec.set("penalty.lambda", 0.05);
  apply_flags(line, spec);
  // It is run round after round, and each round gets a folder of its own.
  const auto folder_of = [&](int round) {
    return "results/" + data_name(line) + "_suggest_" + std::to_string(round);
  };
  int round = 1;
  while (std::filesystem::exists(folder_of(round))) ++round;
  return run_on_file(line, std::move(spec), "suggest", folder_of(round));
}

}  // namespace ermine
