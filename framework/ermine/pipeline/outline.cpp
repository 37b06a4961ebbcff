#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/pipeline/outline.hpp>

namespace ermine {
namespace {

/// Beyond this, a folder for each cell is more clutter than help.
constexpr Index most_cells_kept_by_default = 100;

}  // namespace

Outline::Outline(const Value& spec, const std::string& name)
    : sweep(spec.find("sweep") != nullptr ? *spec.find("sweep") : Value()) {
  Params params(spec, "the spec");
  title = params.text("title", name, "of the report");
  replicates = params.integer("replicates", 1, {1, most_cells}, "draws of the data for each setting");
  if (cell_count() > most_cells) {
    params.refuse("replicates",
                  fmt::format("there are {} cells, and the limit is {}", cell_count(), most_cells),
                  "Split the study");
  }
  if (!is_single()) {
    keep_cells =
        params.flag("keep_cells", cell_count() <= most_cells_kept_by_default, "write each cell's own tables");
  }
  read_figures(params);
  resolved = params.resolved();
}

void Outline::read_figures(Params& params) {
  const Value given =
      params.raw("figures", "a list of figures, or none", "what to draw beyond each step's own");
  if (given.is_scalar()) {
    draws = given.show() == "true";
    if (!draws && given.show() != "none" && given.show() != "false") {
      params.refuse("figures", "'figures' is " + in_quotes(given.show()), "Give a list of figures, or none");
    }
  } else if (!given.is_null()) {
    lists_figures_ = true;
    for (const Value& item : given.as_list()) {
      figures_.emplace_back(item, is_single() ? std::nullopt : std::optional(sweep.paths()),
                            std::ssize(figures_) + 1);
    }
  }
}

void Outline::draw_single(Results& results) const {
  if (!draws) {
    results.figures.clear();
    return;
  }
  add_comparison_figures({results.comparisons.begin(), results.comparisons.end()}, results);
  for (const FigureRequest& request : figures_) request.draw(results);
}

void Outline::report(const std::vector<Cell>& cells, Results& results) const {
  const Tally tally{sweep, replicates, cells};
  tally.report(results);
  if (draws) add_study_figures(tally, results, !lists_figures_);
  for (const FigureRequest& request : figures_) request.draw(tally, results);
}

}  // namespace ermine
