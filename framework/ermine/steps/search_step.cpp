#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/search/set_search.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

class SearchStep : public Step {
 public:
  explicit SearchStep(Params& options)
      : where_(options.where()),
        flip_(options.text("flip", "",
                           "a coefficient whose sign to change; without it, the goal is the least test error")),
        most_(options.optional_real("most", positive, "rows to delete at most: a share below 1, or a count")) {}

  void compute(Run& run) override {
    const Problem& problem = run.model->problem;
    // Without a goal to reach, the search would go on while the error falls, so it gets few rows. A search for
    // a change of sign ends by itself, and may use many.
    constexpr double default_share_for_error = 0.05;
    constexpr double default_share_for_sign = 0.5;
    const double most = most_.value_or(flip_.empty() ? default_share_for_error : default_share_for_sign);
    constexpr double largest_count = 1e15;  // keeps the conversion to an integer in range
    most_rows_ = static_cast<Index>(
        std::min(largest_count, most < 1 ? std::ceil(most * static_cast<double>(problem.rows())) : most));
    const SearchGoal goal = flip_.empty() ? test_error_goal(run) : sign_goal(run);
    found_ = search_set(problem, *run.fitted, goal, most_rows_);
    after_ = sign_ * goal.value(found_.w);
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const double before = sign_ * found_.values[0];
    const std::string quantity =
        flip_.empty() ? "the test " + run.name_of("metric") : "the coefficient of " + in_quotes(flip_);
    summary.set("rows", std::ssize(found_.rows));
    summary.set("before", before);
    summary.set("after", after_);
    if (!flip_.empty()) summary.set("flipped", found_.reached);
    DataTable& table = results.table("search");
    table.columns = run.show_rows(results, found_.rows, {}).columns;
    if (table.columns.empty()) table.columns = {{"row"}};
    std::string text = fmt::format("Deleting {} takes {} from {:.4g} to {:.4g}, as a refit confirms",
                                   count_of(std::ssize(found_.rows), "row"), quantity, before, after_);
    if (!flip_.empty() && !found_.reached)
      text = fmt::format("No set of up to {} was found that changes its sign. {}", count_of(most_rows_, "row"),
                         text);
    constexpr int most_named = 10;  // enough for a sentence; the table holds them all
    const std::vector<Index> shown(found_.rows.begin(),
                                   found_.rows.begin() + std::min<Index>(most_named, std::ssize(found_.rows)));
    results.say(Finding::Rank::answer,
                text + (shown.size() < found_.rows.size() ? "; search.csv lists them all." : "."),
                run.show_rows(results, shown, {}));
    if (flip_.empty() && !run.data->truth)
      results.note("the set was chosen on the test rows, so they overstate what deleting it gains on new rows");
    results.figures.push_back(
        {"search",
         "The search, refit by refit.",
         "rows deleted",
         quantity,
         {{Series::Style::line, "", 0, found_.sizes, to_std(sign_ * as_vector(found_.values))}}});
  }

 private:
  [[nodiscard]] SearchGoal test_error_goal(const Run& run) const {
    if (!run.test_error)
      throw InputError(where_, "there is no test error to lower",
                       "Give test rows, or name a coefficient with 'flip'");
    const TestError& error = *run.test_error;
    return {[&error](const Vector& w) { return error.at(w); },
            [&error](const Vector& w, const Matrix& changes) {
              return error.drops(w, error.digest(w, changes)).drop;
            }};
  }

  SearchGoal sign_goal(const Run& run) {
    const auto coefficients = [&scaling = run.model->scaling, j = run.coefficient_named(flip_, where_)](
                                  const Matrix& rows) { return Vector(scaling.to_user(rows).col(j)); };
    const double start = coefficients(run.fitted->w.transpose())[0];
    if (start == 0)
      throw ComputeError("the coefficient of " + in_quotes(flip_) +
                         " is 0, so it has no sign to change. Name another");
    sign_ = std::copysign(1, start);
    // The coefficient must pass 0 by this fraction of its start: reaching 0, or its rounding, is no change of
    // sign.
    constexpr double past_zero = 1e-9;
    return {[=, sign = sign_](const Vector& w) { return sign * coefficients(w.transpose())[0]; },
            [=, sign = sign_](const Vector& /*w*/, const Matrix& changes) {
              return Vector(-sign * coefficients(changes));
            },
            -past_zero * std::abs(start)};
  }

  std::string where_;
  std::string flip_;
  std::optional<double> most_;
  Index most_rows_ = 0;
  double sign_ = 1;
  double after_ = 0;
  FoundSet found_;
};

}  // namespace

std::unique_ptr<Step> search_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<SearchStep>(options);
}

}  // namespace ermine
