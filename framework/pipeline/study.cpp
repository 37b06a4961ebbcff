#include <algorithm>

#include <fmt/core.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/base/text.hpp>
#include <ermine/pipeline/publish.hpp>
#include <ermine/pipeline/study.hpp>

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

Study::Study(Spec spec, const PluginSource& plugins, const std::string& name)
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
    for (const Value& item : given.is_list() ? given.items : std::vector{given}) {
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

Cell Study::run_cell(Index cell, const OutputFolder& folder) const {
  Results results;
  Cell failed;
  try {
    results = Plan(sweep_.apply(spec_, cell / replicates_), plugins_).run(cell % replicates_);
  } catch (const std::runtime_error& error) {
    failed.status = error.what();
    failed.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    return failed;
  }
  if (keep_cells_) write_tables(results, fmt::format("cells/{}/", cell + 1), folder);
  return Cell(std::move(results));
}

Results Study::run_cells(const OutputFolder& folder) const {
  std::vector<Cell> cells(cell_count());
  {
    Progress progress("running cells", cell_count());
    parallel_for(cell_count(), [&](Index cell) {
      cells[cell] = run_cell(cell, folder);
      progress.advance(1);
    });
  }
  if (std::all_of(cells.begin(), cells.end(), [](const Cell& cell) { return cell.bad_input; }))
    throw InputError("", cells[0].status, "");
  const Tally tally{sweep_, replicates_, cells};
  Results results;
  tally.report(results);
  if (draw_) add_study_figures(tally, results, !lists_figures_);
  for (const FigureRequest& request : figures_) request.draw(tally, results);
  return results;
}

Results Study::run(OutputFolder& folder, const Prepared& prepared) const {
  const auto run_single = [&] {
    return prepared.data ? Plan(spec_, plugins_).run(prepared.data) : Plan(spec_, plugins_).run(0);
  };
  Results results = is_single() ? run_single() : run_cells(folder);
  if (!prepared.preface.empty())
    results.findings.insert(results.findings.begin(), {Finding::Rank::setting, prepared.preface});
  if (is_single() && draw_) {
    add_comparison_figures({results.comparisons.begin(), results.comparisons.end()}, results);
    for (const FigureRequest& request : figures_) request.draw(results);
  }
  if (!draw_) results.figures.clear();
  publish(title_, resolved_, results, folder);
  return results;
}

}  // namespace ermine
