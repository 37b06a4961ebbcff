#include <fmt/core.h>

#include <ermine/base/text.hpp>
#include <ermine/cli/commands.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/pipeline/study.hpp>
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

int finish(const Results& results, const OutputFolder& folder) {
  fmt::print("{}Results are in {}; start with report.html\n", to_text(results), folder.path().string());
  if (!results.failure.empty()) throw ComputeError(results.failure);
  return 0;
}

int run_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  const std::string name = std::filesystem::path(line.subject).stem();
  const Study study(read_spec(line), plugins, name);
  OutputFolder folder(line.out.empty() ? "results/" + name : line.out, line.overwrite);
  return finish(study.run(folder), folder);
}

int check_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  const Study study(read_spec(line), plugins, std::filesystem::path(line.subject).stem());
  fmt::print("# {} is valid, and has {}. With its defaults filled in:\n{}", line.subject,
             count_of(study.cell_count(), "cell"), to_yaml(study.resolved()));
  return 0;
}

}  // namespace ermine
