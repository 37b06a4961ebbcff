#include <ermine/base/memory.hpp>
#include <ermine/measures/classical.hpp>
#include <ermine/steps/loo_coefficients.hpp>

namespace ermine {

LooCoefficients::LooCoefficients(Params& options)
    : names_(options.texts("coefficients", "names, or all: write each row's change of these to changes.csv")),
      where_(options.where("coefficients")) {}

DeletionSink LooCoefficients::prepare(const Run& run) {
  const Problem& problem = run.model->problem;
  if (names_ == std::vector<std::string>{"all"} || names_ == std::vector<std::string>{"true"}) {
    requested_ = run.coefficient_order();
  } else {
    for (const std::string& name : names_) {
      const Index j = run.coefficient_named(name, where_);
      if (std::find(requested_.begin(), requested_.end(), j) == requested_.end()) requested_.push_back(j);
    }
  }
  // In a simulation only least squares gets them, where they cost next to nothing.
  const bool classical = run.data->truth ? is_least_squares(problem) : has_classical_measures(problem);
  if (run.data->truth && !classical && requested_.empty()) return nullptr;
  const Index kept = std::ssize(requested_) + (classical ? problem.columns() : 0);
  require_memory(6 * static_cast<double>(kept) * static_cast<double>(problem.rows()), where_,
                 "each row's change of each coefficient");
  changes_.emplace(*run.model, requested_);
  if (classical) all_changes_.setConstant(problem.rows(), problem.columns(), undefined);
  if (run.has_step("diagnose")) signs_.emplace(problem, run.fitted->w);
  return [this](const DeletionBlock& block) {
    changes_->add(block);
    if (all_changes_.size() > 0) all_changes_(block.rows, Eigen::all) = block.changes;
    if (signs_) signs_->add(block);
  };
}

void LooCoefficients::finish(Run& run) const {
  if (!signs_) return;
  for (const SignChange& change : signs_->found(*run.measures)) {
    const Index j = run.model->scaling.kept()[change.column];
    if (!run.has_no_baseline(j)) run.sign_changes.push_back({j, change.row});
  }
}

void LooCoefficients::report(const Run& run, Results& results) const {
  if (!changes_) return;
  std::vector<std::string> names;
  for (const Index j : changes_->most_moved) names.push_back(j < 0 ? "" : run.feature_name(j));
  results.table("samples").set("most_moved", run.by_input_row(names));
  results.table("samples").set("moved_by", run.by_input_row(in(changes_->most_moved_by)));
  std::vector<double> largest;
  std::vector<double> rows;
  for (const Index j : run.coefficient_order()) {
    const Index i = changes_->largest_from[j];
    largest.push_back(i < 0 ? undefined : changes_->largest_change[j]);
    rows.push_back(i < 0 ? undefined : static_cast<double>(run.input_rows()[i] + 1));
  }
  results.table("coefficients").set("largest_change", largest);
  results.table("coefficients").set("without_row", rows);
  for (Index k = 0; const Index j : requested_) {
    const Vector column = changes_->changes.col(k++);
    // Each name comes once. `set` would search for it, which on wide data takes longer than all else.
    run.row_table(results, "changes")
        .columns.push_back({"change_" + run.feature_name(j), run.by_input_row(in(column))});
  }
  if (all_changes_.size() > 0) report_classical(run, results);
}

void LooCoefficients::report_classical(const Run& run, Results& results) const {
  const Vector& leverage = run.measures->deletions.leverage;
  const ClassicalMeasures measures =
      classical_measures(*run.model, *run.measures, all_changes_, run.weight_unit());
  DataTable& table = run.row_table(results, "classical");
  for (const auto& [name, values] : {std::pair{"hat", &leverage},
                                     {"rstandard", &measures.rstandard},
                                     {"rstudent", &measures.rstudent},
                                     {"dffits", &measures.dffits},
                                     {"cooks_distance", &measures.cooks_distance},
                                     {"covratio", &measures.covratio}}) {
    if (values->size() > 0) table.set(name, run.by_input_row(in(*values)));
  }
  for (const Index j : run.coefficient_order())
    table.set("dfbetas_" + run.feature_name(j), run.by_input_row(in(Vector(measures.dfbetas.col(j)))));
}

}  // namespace ermine
