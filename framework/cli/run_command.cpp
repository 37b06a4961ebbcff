#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/cli/commands.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/pipeline/study.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

Share parse_shard(const std::string& text) {
  if (text.empty()) return {};
  const std::size_t slash = text.find('/');
  const double part = parse_number(text.substr(0, slash)).value_or(0);
  const double parts = slash == std::string::npos ? 0 : parse_number(text.substr(slash + 1)).value_or(0);
  if (part < 1 || part > parts || parts > most_cells || part != std::round(part) ||
      parts != std::round(parts)) {
    throw InputError("--shard", in_quotes(text) + " is no shard", "Write I/N, with I from 1 to N");
  }
  return {static_cast<Index>(part) - 1, static_cast<Index>(parts)};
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
  const Study study(read_spec(line.subject, line.overrides), plugins, name);
  const Share shard = parse_shard(line.shard);
  if (line.team != nullptr && line.team->rank() != 0) {
    study.serve(*line.team);
    return 0;
  }
  const std::string suffix = shard.parts > 1 ? fmt::format("_shard_{}", shard.part + 1) : "";
  OutputFolder folder(line.out.empty() ? "results/" + name + suffix : line.out, line.overwrite);
  return finish(study.run(folder, {.team = line.team, .shard = shard, .fresh = line.fresh}), folder);
}

int merge_command(const CommandLine& line) {
  const auto spec_of = [](const std::string& folder) {
    if (!std::filesystem::exists(folder + "/spec.yaml"))
      throw InputError(folder, "this is no finished shard", "Run it again, which resumes it");
    return read_spec(folder + "/spec.yaml", {});
  };
  const Spec spec = spec_of(line.shard_folders.at(0));
  for (const std::string& folder : line.shard_folders) {
    if (spec_of(folder).tree().show() != spec.tree().show()) {
      throw InputError(folder, "this shard is of another spec than " + line.shard_folders[0],
                       "Merge the shards of one study");
    }
  }
  const Registry plugins(line.plugin_folders);
  const Study study(spec, plugins, "");
  OutputFolder folder(line.out, line.overwrite);
  return finish(study.run(folder, {.merged = line.shard_folders}), folder);
}

int check_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  const Study study(read_spec(line.subject, line.overrides), plugins,
                    std::filesystem::path(line.subject).stem());
  fmt::print("# {} is valid, and has {}. With its defaults filled in:\n{}", line.subject,
             count_of(study.cell_count(), "cell"), to_yaml(study.resolved()));
  return 0;
}

}  // namespace ermine
