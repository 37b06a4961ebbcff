#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/pipeline/publish.hpp>
#include <ermine/pipeline/study.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

Value value_at(const Spec& spec, const std::string& key) {
  return spec.find(key) != nullptr ? *spec.find(key) : Value();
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
    : spec_(std::move(spec)), plugins_(plugins), sweep_(value_at(spec_, "sweep")) {
  Params params(spec_.tree(), "the spec");
  const std::vector<std::string> own_keys{"title", "replicates", "sweep", "keep_cells", "figures"};
  std::vector<std::string> keys = Plan::keys();
  keys.insert(keys.end(), own_keys.begin(), own_keys.end());
  params.allow_only(keys);
  title_ = params.text("title", name, "of the report");
  replicates_ = params.integer("replicates", 1, {1, most_cells}, "draws of the data for each setting");
  if (cell_count() > most_cells) {
    params.refuse("replicates",
                  fmt::format("there are {} cells, and the limit is {}", cell_count(), most_cells),
                  "Split the study");
  }
  if (!is_single())
    keep_cells_ = params.flag("keep_cells", cell_count() <= 100, "write each cell's own tables");
  read_figures(params);
  for (const std::string& key : own_keys) spec_.set(key, {});
  resolve(params.resolved());
}

void Study::read_figures(Params& params) {
  const Value given =
      params.raw("figures", "a list of figures, or none", "what to draw beyond each step's own");
  if (given.is_scalar()) {
    draw_ = given.show() == "true";
    if (!draw_ && given.show() != "none" && given.show() != "false") {
      params.refuse("figures", "'figures' is " + in_quotes(given.show()), "Give a list of figures, or none");
    }
  } else if (!given.is_null()) {
    lists_figures_ = true;
    for (const Value& item : given.as_list()) {
      figures_.emplace_back(item, is_single() ? std::nullopt : std::optional(sweep_.paths()),
                            std::ssize(figures_) + 1);
    }
  }
}

void Study::resolve(const Value& own_settings) {
  for (Index setting = 0; setting < sweep_.size(); ++setting) {
    check_interrupt();
    const Spec filled(Plan(sweep_.apply(spec_, setting), plugins_).resolved(), step_names());
    sweep_.adopt_paths(setting, filled);
    settings_.push_back(filled.tree().show());
    setting == 0 ? void(resolved_ = filled.tree()) : keep_common(resolved_, filled.tree());
  }
  Value steps;
  for (const Value& step : resolved_.entry("steps").items) {
    steps.append({});
    steps.items.back().set(step.key, step);
  }
  resolved_.set("steps", steps);
  for (const Value& item : own_settings.items) resolved_.set(item.key, item);
  if (!sweep_.paths().empty()) resolved_.set("sweep", sweep_.saved());
}

Results Study::run_single(const RunOptions& options) const {
  if (options.shard.parts > 1)
    throw InputError("--shard", "this spec has one cell, so there is nothing to share out",
                     "Add 'replicates' or a 'sweep'");
  Plan plan(spec_, plugins_);
  plan.share_with(options.team);
  Results results = options.data ? plan.run(options.data) : plan.run(0);
  release_freed_memory();
  if (!draw_) return results;
  add_comparison_figures({results.comparisons.begin(), results.comparisons.end()}, results);
  for (const FigureRequest& request : figures_) request.draw(results);
  return results;
}

Results Study::run_cells(const OutputFolder& folder, const RunOptions& options) const {
  std::vector<Index> wanted;
  for (Index cell = options.shard.part; cell < cell_count(); cell += options.shard.parts)
    wanted.push_back(cell);
  Journal journal(folder.path() / OutputFolder::journal_name);
  for (const std::string& other : options.merged)
    journal.consult(std::filesystem::path(other) / OutputFolder::journal_name);
  Results results;
  CellRunner runner = cell_runner();
  const std::vector<Index> missing =
      options.fresh ? wanted : runner.recall(wanted, journal, !options.merged.empty(), folder, results);
  if (!options.merged.empty() && !missing.empty()) {
    throw InputError("",
                     fmt::format("{} cannot be had from these folders, the first being cell {} ({})",
                                 count_of(std::ssize(missing), "cell"), missing[0] + 1, join(results.notes)),
                     "Name every shard, and run those that are unfinished again");
  }
  runner.run(missing, journal, folder, options.team);
  const std::vector<Cell>& cells = runner.cells;
  if (!wanted.empty() &&
      std::all_of(wanted.begin(), wanted.end(), [&](Index cell) { return cells[cell].bad_input; }))
    throw InputError("", cells[wanted[0]].status, "");
  if (options.shard.parts > 1) {
    results.summary.set("shard", fmt::format("{}/{}", options.shard.part + 1, options.shard.parts));
    results.say(Finding::Rank::answer,
                fmt::format("This shard has {} of the {}; `ermine merge` joins the shards.", wanted.size(),
                            count_of(cell_count(), "cell")));
    for (const Index cell : wanted) {
      if (!cells[cell].ok()) results.failure = fmt::format("cell {} failed: {}", cell + 1, cells[cell].status);
    }
    return results;
  }
  const Tally tally{sweep_, replicates_, cells};
  tally.report(results);
  if (draw_) add_study_figures(tally, results, !lists_figures_);
  for (const FigureRequest& request : figures_) request.draw(tally, results);
  return results;
}

void Study::serve(Team& team) const {
  try {
    if (!is_single()) return cell_runner().serve(team);
    for (const Value& step : resolved_.find("steps")->items) {
      if (step.find("loo") != nullptr) (void)run_single({.team = &team});
    }
  } catch (const PartDone&) {
    return;
  }
}

Results Study::run(OutputFolder& folder, const RunOptions& options) const {
  Results results = is_single() ? run_single(options) : run_cells(folder, options);
  if (!options.preface.empty())
    results.findings.insert(results.findings.begin(), {Finding::Rank::setting, options.preface});
  if (!draw_) results.figures.clear();
  publish(title_, resolved_, results, folder);
  return results;
}

}  // namespace ermine
