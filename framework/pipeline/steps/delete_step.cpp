#include <map>

#include <fmt/format.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/data/row_choice.hpp>
#include <ermine/pipeline/run.hpp>
#include <ermine/pipeline/step.hpp>

namespace ermine {
namespace {

class DeleteStep : public Step {
 public:
  explicit DeleteStep(Params& options) : where_(options.where()) {
    const Value rows = options.raw("rows", "row numbers and ranges",
                                   "rows to delete together; the design's 'group' gives further sets");
    if (!rows.is_null()) listed_.emplace(rows);
  }

  void compute(Run& run) override {
    collect_groups(run);
    const Problem& problem = run.model->problem;
    base_ = fit(problem, to_rounding, run.fitted->w);
    changes_ = Matrix::Constant(std::ssize(groups_), problem.columns(), undefined);
    status_.resize(groups_.size(), "no rows are left");
    Progress progress("deleting groups", std::ssize(groups_));
    parallel_for(std::ssize(groups_), [&](Index g) {
      progress.advance(1);
      if (std::ssize(groups_[g]) == problem.rows()) return;
      const Solution solution = solve(problem.without(groups_[g]), base_.w, to_rounding);
      status_[g] = status_text(solution.outcome);
      if (solution.outcome == Outcome::converged) changes_.row(g) = solution.w - base_.w;
    });
    const Vector unknown = Vector::Constant(changes_.rows(), undefined);
    drops_ = run.test_error ? run.test_error->drops(base_.w, run.test_error->digest(base_.w, changes_))
                            : ErrorDrops{unknown, unknown};
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const Problem& problem = run.model->problem;
    const auto n = static_cast<double>(problem.rows());
    DataTable& table = results.table("groups");
    table.set("group", names_);
    std::vector<double> sizes;
    std::vector<double> seen;
    std::vector<double> singly;
    std::vector<double> unseen;
    for (Index g = 0; const std::vector<Index>& rows : groups_) {
      const auto error_at = [&](const Vector& z) {
        return mean_error(*run.settings.metric, *problem.loss, z, problem.y(rows), problem.weights(rows));
      };
      sizes.push_back(static_cast<double>(rows.size()));
      seen.push_back(error_at(base_.z(rows)));
      singly.push_back(run.measures ? error_at(run.measures->prediction(rows)) : undefined);
      unseen.push_back(error_at(base_.z(rows) + problem.x()(rows, Eigen::all) * changes_.row(g++).transpose()));
    }
    const Vector dfbeta = n * changes_.leftCols(problem.penalised()).rowwise().squaredNorm();
    table.set("rows", sizes);
    table.set("status", status_);
    table.set("dfbeta", in(dfbeta));
    table.set("influence", to_std(n * drops_.drop));
    table.set("influence_se", to_std(n * drops_.standard_error));
    table.set("error_fitted", seen);
    table.set("error_loo", singly);
    table.set("error_left_out", unseen);
    const Matrix without = run.model->scaling.to_user(changes_.rowwise() + base_.w.transpose());
    for (const Index j : run.coefficient_order())
      table.set("estimate_" + run.feature_name(j), to_std(without.col(j)));

    summary.set("groups", std::ssize(groups_));
    summary.set("test_error", as_vector(unseen).dot(as_vector(sizes)) / as_vector(sizes).sum());
    const std::vector<Index> shown = greatest(dfbeta.array().isNaN().select(infinity, dfbeta), 8);
    results.say(Finding::Rank::answer,
                "Sets of rows, each deleted as a whole, with their own error when fitted, left out singly, and "
                "left out together:",
                table.excerpt(shown, {"group", "rows", "status", "dfbeta", "influence", "influence_se",
                                      "error_fitted", "error_loo", "error_left_out"}));
  }

 private:
  void collect_groups(const Run& run) {
    if (listed_) {
      const std::vector<char> marked = listed_->marks(run.input_count());
      names_.emplace_back("listed rows");
      groups_.emplace_back();
      for (Index i = 0; i < std::ssize(run.input_rows()); ++i) {
        if (marked[run.input_rows()[i]] != 0) groups_[0].push_back(i);
      }
      if (groups_[0].empty())
        throw InputError(where_, "none of the listed rows is a training row", "See 'status' in samples.csv");
    }
    std::map<std::string, Index> places;
    for (Index i = 0; i < std::ssize(run.input_rows()) && !run.data->groups.empty(); ++i) {
      const auto [place, is_new] =
          places.try_emplace(run.data->groups[run.input_rows()[i]], std::ssize(groups_));
      if (is_new) {
        names_.push_back(place->first);
        groups_.emplace_back();
      }
      groups_[place->second].push_back(i);
    }
    if (groups_.empty())
      throw InputError(where_, "'delete' has nothing to delete",
                       "Give it 'rows', or give the design a 'group' column");
  }

  std::string where_;
  std::optional<RowRanges> listed_;
  std::vector<std::string> names_;
  std::vector<std::vector<Index>> groups_;
  std::vector<std::string> status_;
  Fit base_;
  Matrix changes_;
  ErrorDrops drops_;
};

}  // namespace

std::unique_ptr<Step> delete_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<DeleteStep>(options);
}

}  // namespace ermine
