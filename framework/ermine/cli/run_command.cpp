#include <sstream>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/cli/commands.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/pipeline/merge.hpp>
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

void print_lines(const std::string& text, std::FILE* stream) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    std::fputs((printable(line, line.size()) + "\n").c_str(), stream);
}

int finish(const Results& results, const OutputFolder& folder) {
  print_lines(to_text(results) + "Results are in " + folder.path().string() + "; start with report.html");
  if (!results.failure.empty()) throw ComputeError(results.failure);
  return 0;
}

int run_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  const std::string name = std::filesystem::path(line.subject).stem();
  const Study study(read_spec(line.subject, line.overrides), plugins, name);
  const Share shard = parse_shard(line.shard);
  const std::string suffix = shard.parts > 1 ? fmt::format("_shard_{}", shard.part + 1) : "";
  const std::string out = line.out.empty() ? "results/" + name + suffix : line.out;
  if (line.team != nullptr) {
    Job job = study.job();
    job.insert(job.end(), {{"values of --shard", line.shard}, {"values of --out", out}});
    require_same_job(*line.team, job);
    if (line.team->rank() != 0) {
      study.serve(*line.team);
      return 0;
    }
  }
  OutputFolder folder(out, line.overwrite);
  folder.add_input(line.subject);
  return finish(study.run(folder, {.team = line.team, .shard = shard, .fresh = line.fresh}), folder);
}

int merge_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  OutputFolder folder(line.out, line.overwrite);
  return finish(merge_shards(line.shard_folders, plugins, folder), folder);
}

int check_command(const CommandLine& line) {
  const Registry plugins(line.plugin_folders);
  const Study study(read_spec(line.subject, line.overrides), plugins,
                    std::filesystem::path(line.subject).stem());
  print_lines(fmt::format("# {} is valid, and has {}. With its defaults filled in:\n{}", line.subject,
                          count_of(study.cell_count(), "cell"), to_yaml(study.resolved())));
  return 0;
}

}  // namespace ermine
