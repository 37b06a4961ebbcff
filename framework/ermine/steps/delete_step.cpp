#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/row_choice.hpp>
#include <ermine/deletion/group_deletions.hpp>
#include <ermine/solve/determined_fit.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

constexpr Index sets_shown = 8;

class DeleteStep : public Step {
 public:
  explicit DeleteStep(Params& options) : where_(options.where()) {
    const Value rows = options.raw("rows", "row numbers and ranges",
                                   "rows to delete together; the design's 'group' gives further sets");
    if (!rows.is_null()) listed_.emplace(rows);
  }

  void compute(Run& run) override {
    collect_sets(run);
    const Problem& problem = run.model->problem;
    base_ = fit(problem, to_rounding, run.fitted->w);
    deletions_ = delete_groups(problem, base_, sets_);
    // The listed rows come first, so the groups' predictions are the ones that stay.
    if (!run.groups.empty()) run.group_predictions = deletions_.predictions(problem, base_.z, sets_);
    changes_ = deletions_.changes;
    for (Index g = 0; g < changes_.rows(); ++g) {
      if (!deletions_.unique(g)) changes_.row(g).setConstant(undefined);
    }
    const Vector unknown = Vector::Constant(changes_.rows(), undefined);
    drops_ = run.test_error ? run.test_error->drops(base_.w, run.test_error->digest(base_.w, changes_))
                            : ErrorDrops{unknown, unknown};
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const Problem& problem = run.model->problem;
    const auto n = static_cast<double>(problem.rows());
    std::vector<double> sizes;
    std::vector<std::string> status;
    for (Index g = 0; g < std::ssize(sets_); ++g) {
      sizes.push_back(static_cast<double>(sets_[g].size()));
      status.push_back(status_of(g, problem));
    }
    const Vector dfbeta = n * changes_.leftCols(problem.penalised()).rowwise().squaredNorm();
    DataTable& table = results.table("groups");
    table.set("group", names_);
    table.set("rows", sizes);
    table.set("status", status);
    table.set("dfbeta", in(dfbeta));
    table.set("influence", to_std(n * drops_.drop));
    table.set("influence_se", to_std(n * drops_.standard_error));
    summary.set("groups", std::ssize(sets_));
    summary.set("test_error", report_errors(run, table));
    report_estimates(run, table);
    if (deletions_.approximated > 0) {
      results.note(fmt::format("{} with small effects got one step only, which is good to about three digits",
                               count_of(deletions_.approximated, "group")));
    }
    if (std::count(deletions_.outcomes.begin(), deletions_.outcomes.end(), Outcome::stalled) > 0)
      results.failure = "some deletions of sets did not converge";
    if (run.rows_can_be_ranked()) show_sets(dfbeta, table, results);
    if (listed_ && deletions_.unique(0)) show_listed(run, results);
  }

 private:
  void collect_sets(Run& run) {
    if (listed_) {
      const std::vector<char> marked = listed_->marks(run.input_count());
      for (Index i = 0; i < std::ssize(run.input_rows()); ++i) {
        if (marked[run.input_rows()[i]] != 0) run.listed_rows.push_back(i);
      }
      if (run.listed_rows.empty())
        throw InputError(where_, "none of the listed rows is a training row", "See 'status' in samples.csv");
      names_.emplace_back("listed rows");
      sets_.push_back(run.listed_rows);
    }
    for (const std::vector<Index>& rows : run.groups) {
      names_.push_back(run.data->groups[run.input_rows()[rows[0]]]);
      sets_.push_back(rows);
    }
    if (sets_.empty())
      throw InputError(where_, "'delete' has nothing to delete",
                       "Give it 'rows', or give the design a 'group' column");
  }

  [[nodiscard]] std::string status_of(Index set, const Problem& problem) const {
    if (std::ssize(sets_[set]) == problem.rows()) return "no rows are left";
    const Outcome outcome = deletions_.outcomes[set];
    return status_text(outcome == Outcome::converged && !deletions_.unique(set) ? Outcome::not_unique
                                                                                : outcome);
  }

  /// Adds each set's own error in three ways. Returns that of all their rows when their whole set is left out:
  /// of the groups if there are any, and else of the listed rows.
  double report_errors(const Run& run, DataTable& table) const {
    const Problem& problem = run.model->problem;
    Matrix errors(3, std::ssize(sets_));
    Vector weights(errors.cols());
    for (Index g = 0; g < errors.cols(); ++g) {
      const std::vector<Index>& rows = sets_[g];
      const auto error_at = [&](const Vector& z) {
        return mean_error(*run.settings.metric, *problem.loss, z, problem.y(rows), problem.weights(rows));
      };
      errors.col(g) << error_at(base_.z(rows)),
          run.measures ? error_at(run.measures->prediction(rows)) : undefined,
          error_at(base_.z(rows) + problem.x()(rows, Eigen::all) * changes_.row(g).transpose());
      weights[g] = problem.weights(rows).sum();
    }
    table.set("error_fitted", to_std(errors.row(0)));
    table.set("error_loo", to_std(errors.row(1)));
    table.set("error_left_out", to_std(errors.row(2)));
    const Index count = run.groups.empty() ? 1 : std::ssize(run.groups);
    return errors.row(2).tail(count).dot(weights.tail(count)) / weights.tail(count).sum();
  }

  /// A set that leaves some coefficients open still gives the others.
  void report_estimates(const Run& run, DataTable& table) const {
    Matrix without = run.model->scaling.to_user(deletions_.changes.rowwise() + base_.w.transpose());
    for (Index g = 0; g < without.rows(); ++g) {
      const std::vector<char> open = left_open(run.model->scaling, deletions_.open[g]);
      for (Index j = 0; j < without.cols(); ++j) {
        if (open[j] != 0) without(g, j) = undefined;
      }
    }
    for (const Index j : run.coefficient_order())
      table.columns.push_back({"estimate_" + run.feature_name(j), to_std(without.col(j))});
  }

  void show_sets(const Vector& dfbeta, const DataTable& table, Results& results) const {
    // The listed rows were asked for, and a set that leaves no fit has more effect than any other.
    Vector order = dfbeta.array().isNaN().select(std::numeric_limits<double>::max(), dfbeta);
    if (listed_) order[0] = infinity;
    const DataTable shown = table.excerpt(greatest(order, sets_shown),
                                          {"group", "rows", "status", "dfbeta", "influence", "influence_se",
                                           "error_fitted", "error_loo", "error_left_out"});
    results.say(
        Finding::Rank::answer,
        fmt::format("{}, each deleted as a whole, with their own error when fitted, left out singly, and "
                    "left out together:",
                    shown.rows() < table.rows() ? "The sets of rows that move the model most" : "Sets of rows"),
        shown);
  }

  void show_listed(const Run& run, Results& results) const {
    const Scaling& scaling = run.model->scaling;
    const Vector with = scaling.to_user(base_.w.transpose()).transpose();
    const Vector change = scaling.to_user(changes_.topRows(1)).transpose();
    const Vector sizes = change.head(scaling.scale().size()).cwiseProduct(scaling.scale()).cwiseAbs();
    const std::vector<Index> features = greatest(sizes, sets_shown);
    std::vector<std::string> names;
    for (const Index j : features) names.push_back(run.feature_name(j));
    DataTable shown;
    shown.set("name", names);
    shown.set("with", to_std(with(features)));
    shown.set("without", to_std((with + change)(features)));
    results.say(Finding::Rank::answer,
                "The coefficients that move most without " + run.rows_in_words(run.listed_rows) + ":", shown);
  }

  std::string where_;
  std::optional<RowRanges> listed_;
  std::vector<std::string> names_;
  Groups sets_;
  Fit base_;
  GroupDeletions deletions_;
  Matrix changes_;  ///< undefined for a set that leaves no single fit
  ErrorDrops drops_;
};

}  // namespace

std::unique_ptr<Step> delete_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<DeleteStep>(options);
}

}  // namespace ermine
