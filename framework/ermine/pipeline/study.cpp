#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/pipeline/provenance.hpp>
#include <ermine/pipeline/publish.hpp>
#include <ermine/pipeline/study.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

/// The spec, if it has no key that nobody reads.
Spec with_known_keys(Spec spec) {
  std::vector<std::string> keys = Plan::keys();
  for (const std::string& key : Outline::keys()) keys.push_back(key);
  Params(spec.tree(), "the spec").allow_only(keys);
  return spec;
}

void report_shard(const std::vector<Index>& own, const std::vector<Cell>& cells, Share shard,
                  Results& results) {
  results.summary.set("shard", fmt::format("{}/{}", shard.part + 1, shard.parts));
  results.say(Finding::Rank::answer,
              fmt::format("This shard has {} of the {}; `ermine merge` joins the shards.", own.size(),
                          count_of(std::ssize(cells), "cell")));
  Value inputs = Value::empty(Value::Kind::map);
  for (const Index cell : own) {
    for (const Value& file : cells[cell].inputs.items) inputs.set(file.key, file);
    if (!cells[cell].ok()) results.failure = fmt::format("cell {} failed: {}", cell + 1, cells[cell].status);
  }
  results.summary.set("inputs", inputs);
}

/// Removes from a map whatever the other does not share.
void keep_common(Value& map, const Value& other) {
  std::erase_if(map.items, [&](const Value& item) {
    const Value* same = other.find(item.key);
    return same == nullptr || !((item.is_map() && same->is_map()) || item.show() == same->show());
  });
  for (Value& item : map.items) {
    if (item.is_map()) keep_common(item, *other.find(item.key));
  }
}

}  // namespace

Spec read_spec(const Value& given, const std::vector<std::string>& overrides) {
  Value tree = given.is_scalar() ? read_yaml_file(given.text) : given;
  if (tree.origin.where.empty()) tree.origin.where = given.text;
  Spec spec(std::move(tree), step_names());
  for (const std::string& assignment : overrides) spec.override_with(assignment);
  return spec;
}

Study::Study(Spec spec, const Registry& plugins, const std::string& name)
    : spec_(with_known_keys(std::move(spec))), plugins_(plugins), outline_(spec_.tree(), name) {
  for (const std::string& key : Outline::keys()) spec_.set(key, {});
  resolve();
}

void Study::resolve() {
  Sweep& sweep = outline_.sweep;
  for (Index setting = 0; setting < sweep.size(); ++setting) {
    check_interrupt();
    const Spec filled(Plan(sweep.apply(spec_, setting), plugins_).resolved(), step_names());
    sweep.adopt_paths(setting, filled);
    settings_.push_back(filled.tree().show());
    setting == 0 ? void(resolved_ = filled.tree()) : keep_common(resolved_, filled.tree());
  }
  Value steps;
  for (const Value& step : resolved_.entry("steps").items) {
    steps.append({});
    steps.items.back().set(step.key, step);
  }
  resolved_.set("steps", steps);
  for (const Value& item : outline_.resolved.items) resolved_.set(item.key, item);
  if (!sweep.paths().empty()) resolved_.set("sweep", sweep.saved());
}

Job Study::job() const {
  std::string plugins;
  for (const auto& [name, hash] : plugin_hashes(plugins_)) plugins += hash;
  return {{"builds of ermine", build_hash()}, {"settings", resolved_.show()}, {"builds of a plugin", plugins}};
}

Results Study::run_single(const RunOptions& options) const {
  if (options.shard.parts > 1)
    throw InputError("--shard", "this spec has one cell, so there is nothing to share out",
                     "Add 'replicates' or a 'sweep'");
  Plan plan(spec_, plugins_);
  if (options.team != nullptr) plan.share_with(*options.team);
  Results results = options.data ? plan.run(options.data) : plan.run(0);
  release_freed_memory();
  outline_.draw_single(results);
  return results;
}

Results Study::run_cells(const OutputFolder& folder, const RunOptions& options) const {
  std::vector<Index> wanted;
  for (Index cell = options.shard.part; cell < cell_count(); cell += options.shard.parts)
    wanted.push_back(cell);
  Journal journal(folder.path() / OutputFolder::journal_name);
  Results results;
  CellRunner runner = cell_runner();
  const std::vector<Index> missing = options.fresh ? wanted : runner.recall(wanted, journal, folder, results);
  runner.run(missing, journal, folder, options.team);
  const std::vector<Cell>& cells = runner.cells;
  if (!wanted.empty() &&
      std::all_of(wanted.begin(), wanted.end(), [&](Index cell) { return cells[cell].bad_input; }))
    throw InputError("", cells[wanted[0]].status, "");
  if (options.shard.parts > 1) {
    report_shard(wanted, cells, options.shard, results);
  } else {
    outline_.report(cells, results);
  }
  const bool none_succeeded = !wanted.empty() && std::none_of(wanted.begin(), wanted.end(),
                                                              [&](Index cell) { return cells[cell].ok(); });
  if (none_succeeded && folder.has_earlier_results())
    throw ComputeError("no cell succeeded, so the earlier results stay. The first failure: " +
                       cells[wanted[0]].status);
  StoredContents contents{to_yaml(resolved_), build_hash()};
  for (const Index cell : wanted) {
    if (!cells[cell].bad_input) contents.keys[cell] = runner.key(cell);
  }
  journal.add(contents_key, to_record(contents));
  return results;
}

void Study::serve(Team& team) const {
  if (!outline_.is_single()) return cell_runner().serve(team);
  Plan(spec_, plugins_).assist(team);
}

Results Study::run(OutputFolder& folder, const RunOptions& options) const {
  require_room_to_publish(resolved_, folder);
  Results results = outline_.is_single() ? run_single(options) : run_cells(folder, options);
  if (!options.preface.empty()) {  // the first line says what was used
    results.findings.insert(results.findings.begin() + (results.findings.empty() ? 0 : 1),
                            {Finding::Rank::setting, options.preface});
  }
  const Value* from_data = results.summary.find("from_data");
  publish(outline_.title, from_data != nullptr ? with_settings(resolved_, *from_data) : resolved_, results,
          folder);
  return results;
}

}  // namespace ermine
