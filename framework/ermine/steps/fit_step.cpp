#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/problem/copies.hpp>
#include <ermine/problem/link.hpp>
#include <ermine/solve/separation.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>
#include <ermine/tune/wild_rows.hpp>

namespace ermine {
namespace {

std::string objective_in_words(const Run& run) {
  return fmt::format("the {}mean {} loss, with the penalty {} on {} coefficients and {} intercept",
                     run.data->train.weights.empty() ? "" : "weighted ", in_words(*run.spec.find("loss")),
                     run.penalty_text, run.settings.standardize ? "standardised" : "raw",
                     run.settings.intercept ? "an unpenalised" : "no");
}

void report_coefficients(const Run& run, Results& results) {
  const Scaling& scaling = run.model->scaling;
  const Matrix user = scaling.to_user(run.fitted->w.transpose());
  const Index first = run.settings.intercept ? 1 : 0;
  std::vector<std::string> names;
  std::vector<double> estimates;
  for (const Index j : run.coefficient_order()) {
    names.push_back(run.feature_name(j));
    estimates.push_back(user(0, j));
  }
  std::vector<std::string> status(names.size(), run.fitted->unique ? "ok" : "not unique");
  const auto mark = [&](const std::vector<Index>& columns, const char* reason, std::optional<double> estimate,
                        const char* meaning) {
    std::vector<std::string> marked;
    for (const Index j : columns) {
      status[first + j] = reason;
      estimates[first + j] = estimate.value_or(estimates[first + j]);
      marked.push_back(run.feature_name(j));
    }
    if (!marked.empty()) results.note(meaning + join(marked));
  };
  mark(scaling.constant(), "constant", 0, "constant columns, with the coefficient 0: ");
  mark(scaling.redundant(), "redundant", undefined,
       "redundant columns, left out as combinations of earlier ones: ");
  mark(scaling.equal(), "not unique", std::nullopt,
       "the split of a coefficient among equal columns is not unique, and the first is given all of it: ");
  DataTable& table = results.table("coefficients");
  table.set("name", names);
  table.set("estimate", estimates);
  table.set("status", status);
}

void report_wild_values(const Run& run, Value& summary, Results& results) {
  constexpr Index most_shown = 5;
  const auto x = as_matrix(run.data->train.x);
  DataTable shown{"", {{"row"}, {"column"}, {"value"}, {"others_from"}, {"others_to"}}};
  for (const WildColumn& wild : run.model->scaling.wild()) {
    const Vector others = x(rows_other_than(wild.rows, x.rows()), wild.column);
    for (const Index i : wild.rows) {
      shown.columns[0].numbers.push_back(static_cast<double>(run.input_rows()[i] + 1));
      shown.columns[1].texts.push_back(run.feature_name(wild.column));
      shown.columns[2].numbers.push_back(x(i, wild.column));
      shown.columns[3].numbers.push_back(others.minCoeff());
      shown.columns[4].numbers.push_back(others.maxCoeff());
    }
  }
  summary.set("wild_values", shown.rows());
  if (shown.rows() == 0) return;
  results.table("wild_values").columns = shown.columns;
  const bool one = shown.rows() == 1;
  results.say(Finding::Rank::answer,
              fmt::format("{} far from the rest of {} column, and may be mistyped. {} in the fit{}:",
                          one ? "1 value lies" : fmt::format("{} values lie", shown.rows()),
                          one ? "its" : "their", one ? "It stays" : "They stay",
                          run.settings.standardize ? ", with no say in the column's scale" : ""),
              shown.excerpt(index_range(std::min(most_shown, shown.rows())),
                            {"row", "column", "value", "others_from", "others_to"}));
}

/// One mistyped test row would decide the test error, and with it every row's influence.
void report_wild_test_rows(const Run& run, Results& results) {
  const Rows& test = run.data->test;
  const Vector user = run.model->scaling.to_user(run.fitted->w.transpose()).transpose();
  const Vector z = (as_matrix(test.x) * user.head(test.x.columns())).array() + user[test.x.columns()];
  const Problem labels{std::make_shared<Features>(Matrix::Ones(z.size(), 1), true), as_vector(test.y),
                       view_of(test).unit_weights(), run.settings.loss, run.settings.penalty};
  const std::vector<Index> wild = rows_with_wild_errors(labels, z);
  if (wild.empty()) return;
  std::vector<double> numbers;  // of held-out rows, in the input; else their places among the test rows
  for (std::size_t i = 0; i < run.data->left_out.size(); ++i) {
    if (run.data->left_out[i] == "held out") numbers.push_back(static_cast<double>(i + 1));
  }
  const bool held_out = std::ssize(numbers) == z.size();
  const Vector rows =
      held_out ? Vector(as_vector(numbers)) : Vector::LinSpaced(z.size(), 1, static_cast<double>(z.size()));
  DataTable shown;
  shown.set(held_out ? "row" : "test_row", to_std(rows(wild)));
  shown.set("label", to_std(labels.y(wild)));
  shown.set("predicted", to_std(responses(*run.settings.loss, z(wild))));
  Vector of_others = z;
  of_others(wild).setConstant(undefined);
  const double rest = mean_error(*run.settings.metric, *run.settings.loss, of_others, labels.y, labels.weights);
  results.say(Finding::Rank::answer,
              fmt::format("That error, and every influence on it, is ruled by {} that may be mistyped. The "
                          "other test rows have {} {:.4g}:",
                          count_of(std::ssize(wild), "test row"), run.name_of("metric"), rest),
              shown);
}

/// What in a file would make the results mislead.
void note_hazards(const Run& run, Results& results) {
  const Problem& problem = run.model->problem;
  if (const Index copies = std::ssize(copied_rows(problem, run.fitted->z)); copies > 0) {
    results.note(
        fmt::format("the features and label of {} repeat an earlier row's, far more often than chance allows. "
                    "Copies hide each "
                    "other's influence, and flatter the leave-one-out error",
                    count_of(copies, "row")));
  }
  if (run.settings.standardize || ridge_strength(*problem.penalty) == 0 || problem.penalised() == 0) return;
  const Vector scales = problem.features->rms().head(problem.penalised());
  Index least = 0;
  Index most = 0;
  if (scales.maxCoeff(&most) < 1e3 * scales.minCoeff(&least)) return;
  results.note(
      fmt::format("the scales of {} and {} differ by a factor of {:.0e}, so the penalty and dfbeta treat them "
                  "very unequally; "
                  "'standardize: true' mends that",
                  in_quotes(run.feature_name(run.model->scaling.kept()[most])),
                  in_quotes(run.feature_name(run.model->scaling.kept()[least])), scales[most] / scales[least]));
}

std::string names_without_estimate(const Run& run, const Separation& separation) {
  const Scaling& scaling = run.model->scaling;
  std::vector<std::string> names;
  for (const Index j : separation.coefficients) {
    if (j < run.model->problem.penalised()) names.push_back(in_quotes(run.feature_name(scaling.kept()[j])));
  }
  if (separation.leaves_open(scaling.intercept_form())) names.emplace_back("the intercept");
  return join(names);
}

class FitStep : public Step {
 public:
  explicit FitStep(Params& options)
      : tolerance_(options.real("tolerance", default_tolerance, {0, 1e-2},
                                "optimality to reach, in standardised units")) {}

  void compute(Run& run) override {
    run.prepare_model();
    try {
      run.fitted = fit(run.model->problem, tolerance_, run.fitted ? run.fitted->w : Vector());
    } catch (const NoFiniteEstimate& error) {
      throw NoFiniteEstimate(error.separation, names_without_estimate(run, error.separation));
    }
    if (run.test_error) test_error_ = run.test_error->at(run.fitted->w);
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const Fit& fitted = *run.fitted;
    const bool excess = run.test_error && run.test_error->is_excess();
    results.summary.set("objective", objective_in_words(run));
    summary.set("objective", fitted.objective);
    summary.set("optimality", fitted.optimality);
    summary.set("iterations", fitted.iterations);
    summary.set("unique", fitted.unique && run.model->scaling.equal().empty());
    summary.set("active", (fitted.w.head(run.model->problem.penalised()).array() != 0).count());
    summary.set("test_error", excess ? undefined : test_error_);
    if (excess) summary.set("excess_test_error", test_error_);
    std::string text =
        fmt::format("Minimised {} (optimality {:.1e}).", objective_in_words(run), fitted.optimality);
    results.say(Finding::Rank::setting, text);
    if (run.test_error) {
      text = fmt::format("{} {}: {}", excess ? "Excess population" : (run.data->truth ? "Population" : "Test"),
                         run.name_of("metric"), error_in_words(test_error_));
      if (run.has_classes() && !run.data->truth) {
        const double rate =
            error_on_rows(*run.model, *run.settings.error_rate, view_of(run.data->test))->at(fitted.w);
        summary.set("misclassification", rate);
        if (rate != test_error_) text += fmt::format(", with {:.1f}% misclassified", 100 * rate);
      }
      results.say(Finding::Rank::answer, text + ".");
      results.headlines.emplace_back(excess ? "fit.excess_test_error" : "fit.test_error");
      if (!run.data->truth && !run.has_classes()) report_wild_test_rows(run, results);
    }
    if (excess)
      results.note(
          "the noise makes the test error infinite, so its excess over the true signal's error stands for it");
    if (!fitted.unique) {
      const bool flat = run.model->problem.curvatures(fitted.z).sum() == 0;
      results.note(std::string("the fit is not unique: other coefficients reach the same objective. ") +
                   (flat ? "No row lies where the loss is curved; scale down the labels, or widen that zone"
                         : "A ridge term would settle it"));
    }
    if (fitted.optimality > tolerance_ && tolerance_ > 0) {
      results.note(
          fmt::format("rounding allows no better optimality than {:.1e} on these data", fitted.optimality));
    }
    results.table("samples").set("prediction", run.by_input_row(in(fitted.z)));
    report_coefficients(run, results);
    if (!run.data->truth) report_wild_values(run, summary, results);
    if (!run.data->truth && !run.data->files.empty()) note_hazards(run, results);
  }

 private:
  double tolerance_;
  double test_error_ = undefined;
};

}  // namespace

std::unique_ptr<Step> fit_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<FitStep>(options);
}

}  // namespace ermine
