#include <fmt/format.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/pipeline/cell_runner.hpp>
#include <ermine/pipeline/format_one.hpp>
#include <ermine/pipeline/merge.hpp>
#include <ermine/pipeline/provenance.hpp>
#include <ermine/pipeline/publish.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

namespace fs = std::filesystem;

/// All of a saved spec that bears on its cells, as text.
std::string computing_part(Value spec) {
  std::erase_if(spec.items, [](const Value& item) { return item.key == "title" || item.key == "figures"; });
  return spec.show();
}

Value read_common_spec(const std::vector<std::string>& shards, OutputFolder& folder) {
  Value first;
  for (const std::string& shard : shards) {
    const fs::path file = fs::path(shard) / "spec.yaml";
    if (!fs::exists(file))
      throw InputError(shard, "this is no finished shard", "Run it again, which resumes it");
    const Value spec = read_yaml_file(file);
    folder.add_input(file);
    if (first.is_null()) first = spec;
    if (computing_part(spec) != computing_part(first)) {
      throw InputError(
          shard, "this shard is of another spec than " + shards[0] + ", or of a build with other defaults",
          "Merge the shards of one study");
    }
  }
  return first;
}

/// The cells of this spec that the last build to finish a run of it put in the journal. None in format 1.
StoredContents finished_cells(const Journal& journal, const Value& spec) {
  StoredContents all;
  for (const std::string& record : journal.find_all(contents_key)) {
    StoredContents run = read_contents_record(record);
    if (computing_part(parse_yaml(run.spec, {})) != computing_part(spec)) continue;
    if (run.build == all.build) run.keys.merge(all.keys);
    all = std::move(run);
  }
  return all;
}

/// The latest cell that this build stored under the key; with no build, the latest in format 1. Another build
/// may have begun to run the shard again, and not finished.
std::optional<StoredCell> find_cell(const Journal& journal, const std::string& key, const std::string& build) {
  const std::vector<std::string> records = journal.find_all(key);
  for (auto record = records.rbegin(); record != records.rend(); ++record) {
    StoredCell stored = read_cell_record(*record);
    if (build.empty() ? is_in_format_one(*record) : stored.build == build) return stored;
  }
  return std::nullopt;
}

/// Holds every cell to the build, plugins and input files of those before it.
class Agreement {
 public:
  void require(const StoredCell& stored, const std::string& shard) {
    if (build.empty()) build = stored.build;
    if (stored.build != build) refuse(shard, "another build of ermine");
    for (const auto& [name, hash] : stored.plugins) {
      if (plugins_.try_emplace(name, hash).first->second != hash)
        refuse(shard, "another build of the plugin " + in_quotes(name));
    }
    for (const Value& file : stored.cell.inputs.items) {
      if (files_.try_emplace(file.key, file.text).first->second != file.text)
        refuse(shard, "another version of " + file.key);
    }
  }

  std::string build;

 private:
  [[noreturn]] static void refuse(const std::string& shard, const std::string& difference) {
    throw InputError(shard, "cells of this shard were computed with " + difference + " than the others",
                     "Run the shards again with the same one");
  }

  std::map<std::string, std::string> plugins_;
  std::map<std::string, std::string> files_;
};

void require_all(const std::vector<bool>& found) {
  const auto first_missing = std::find(found.begin(), found.end(), false);
  if (first_missing == found.end()) return;
  throw InputError("",
                   fmt::format("these folders lack {} of the study, the first being cell {}",
                               count_of(std::count(found.begin(), found.end(), false), "cell"),
                               first_missing - found.begin() + 1),
                   "Name every shard, and run those that are unfinished again");
}

}  // namespace

Results merge_shards(const std::vector<std::string>& shards, const PluginSource& plugins,
                     OutputFolder& folder) {
  const Value spec = read_common_spec(shards, folder);
  const Outline outline(spec, "");
  if (outline.is_single())
    throw InputError(shards[0], "this is a single run, and no shard", "Merge folders that --shard wrote");
  std::vector<Cell> cells(outline.cell_count());
  std::vector<bool> found(cells.size());
  std::map<Index, std::string> format_one_keys;
  Agreement agreement;
  // Of a cell that several folders hold, the last one's is taken.
  for (auto shard = shards.rbegin(); shard != shards.rend(); ++shard) {
    const Journal journal(fs::path(*shard) / OutputFolder::journal_name);
    const StoredContents listed = finished_cells(journal, spec);
    const bool in_format_one = listed.build.empty();
    if (in_format_one && !journal.empty() && format_one_keys.empty())
      format_one_keys = format_one::cell_keys(spec, outline, plugins);
    for (const auto& [cell, key] : in_format_one ? format_one_keys : listed.keys) {
      check_interrupt();
      if (found.at(cell)) continue;
      std::optional<StoredCell> stored = find_cell(journal, key, listed.build);
      if (!stored) continue;
      agreement.require(*stored, *shard);
      write_cell_tables(cell, *stored, folder);
      cells[cell] = std::move(stored->cell);
      found[cell] = true;
    }
  }
  require_all(found);

  Results results;
  results.summary.set("reused_cells", outline.cell_count());
  if (agreement.build != build_hash())
    results.note("the cells were computed by another build of ermine than the one that merged them");
  outline.report(cells, results);
  publish(outline.title, spec, results, folder);
  return results;
}

}  // namespace ermine
