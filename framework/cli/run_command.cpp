#include <fmt/core.h>

#include <ermine/cli/commands.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/pipeline/plan.hpp>
#include <ermine/pipeline/publish.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

Spec read_spec(const CommandLine& line) {
  Value tree = read_yaml_file(line.subject);
  if (tree.origin.where.empty()) tree.origin.where = line.subject;
  Spec spec(std::move(tree), step_names());
  for (const std::string& assignment : line.overrides) spec.override_with(assignment);
  return spec;
}

}  // namespace

int run_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  Plan plan(read_spec(line), plugins);
  const std::filesystem::path by_name = "results" / std::filesystem::path(line.subject).stem();
  OutputFolder folder(line.out.empty() ? by_name.string() : line.out, line.overwrite);
  Results results = plan.run(0);
  publish(plan.resolved(), results, folder);
  fmt::print("{}Results are in {}\n", to_text(results), folder.path().string());
  return results.summary.find("failed") != nullptr ? 1 : 0;
}

int check_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  const Plan plan(read_spec(line), plugins);
  fmt::print("# {} is valid. With its defaults filled in:\n{}", line.subject, to_yaml(plan.resolved()));
  return 0;
}

}  // namespace ermine
