#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/measures/verdicts.hpp>
#include <ermine/steps/loo_coefficients.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

constexpr Index rows_shown = 5;

/// Single rows are the answer on a file; in a simulation their law is.
Finding::Rank rank_of_rows(const Run& run) {
  return run.data->truth ? Finding::Rank::detail : Finding::Rank::answer;
}

/// How many test rows may count as only one: the size of a test row's group, on average over the rows. A test
/// file's groups are not read, so they are taken to be as large as the training rows'.
double rows_in_a_test_group(const Dataset& data) {
  const std::string status = std::ranges::count(data.left_out, "held out") > 0 ? "held out" : "";
  std::map<std::string, double> sizes;
  for (std::size_t i = 0; i < data.groups.size(); ++i) {
    if (data.left_out.empty() || data.left_out[i] == status) ++sizes[data.groups[i]];
  }
  double rows = 0;
  double squares = 0;
  for (const auto& [group, size] : sizes) {
    rows += size;
    squares += square(size);
  }
  return sizes.empty() ? 1 : squares / rows;
}

/// "helpful" or "harmful". On test rows, only where Holm's test at 5% over all rows says so; else "unclear".
std::vector<std::string> verdicts(const Run& run) {
  const RowMeasures& measures = *run.measures;
  const std::vector<double>& labels = run.data->test.y;
  std::vector<bool> clear(measures.influence.size(), run.data->truth.has_value());
  // The rows of a group may all err alike, so the test allows for that worst case.
  const double alike = rows_in_a_test_group(*run.data);
  const auto independent = static_cast<Index>(static_cast<double>(labels.size()) / alike);
  if (!run.data->truth && labels_can_judge(labels) && independent > 1) {
    clear = clear_drops(
        {measures.influence / std::sqrt(alike), measures.influence_se, measures.influence_pooled_se},
        independent);
  }
  std::vector<std::string> words(clear.size());
  for (Index i = 0; i < measures.influence.size(); ++i) {
    if (std::isnan(measures.influence[i])) continue;
    words[i] = "unclear";
    if (clear[i] && measures.influence[i] < 0) words[i] = "helpful";
    if (clear[i] && measures.influence[i] > 0) words[i] = "harmful";
  }
  return words;
}

void report_influence(const Run& run, Value& summary, Results& results) {
  const Vector& influence = run.measures->influence;
  const std::vector<std::string> words = verdicts(run);
  results.table("samples").set("verdict", run.by_input_row(words));
  const Index helpful = std::count(words.begin(), words.end(), "helpful");
  const Index harmful = std::count(words.begin(), words.end(), "harmful");
  const auto n = static_cast<double>(influence.size());
  summary.set("influence_mean", influence.mean());
  summary.set("influence_sd", (influence.array() - influence.mean()).matrix().norm() / std::sqrt(n - 1));
  summary.set("helpful_rows", helpful);
  summary.set("harmful_rows", harmful);
  const std::string counts = fmt::format("{} as helpful and {} as harmful", count_of(helpful, "row"), harmful);
  results.say(Finding::Rank::answer,
              (run.data->truth ? "The population error marks "
                               : "Allowing for chance among all rows, the test rows mark ") +
                  counts + ".");
  results.headlines.emplace_back("loo.influence_mean");
  results.comparison("influence").sorted = sorted_values(in(influence));
  for (const double sign : {1.0, -1.0}) {
    // Rows on which the test rows are clear come first.
    Vector clear = sign * influence;
    for (Index i = 0; i < clear.size(); ++i) clear[i] = words[i] == "unclear" ? undefined : clear[i];
    std::vector<Index> rows = least(clear, rows_shown);
    std::erase_if(rows, [&](Index i) { return clear[i] >= 0; });
    rows.resize(std::min<std::size_t>(rows.size(), run.data->truth ? rows_shown : 3));
    for (const Index i : least(sign * influence, rows_shown)) {
      if (std::find(rows.begin(), rows.end(), i) == rows.end()) rows.push_back(i);
    }
    std::erase_if(rows, [&](Index i) { return sign * influence[i] >= 0; });
    if (rows.empty()) continue;
    const std::string heading = sign > 0
                                    ? "Most helpful rows (without one, the test error rises by -influence / n):"
                                    : "Most harmful rows (without one, it falls by influence / n):";
    results.say(
        rank_of_rows(run), heading,
        run.show_rows(results, rows,
                      {"influence", "influence_se", run.data->truth ? "" : "verdict", "dfbeta", "leverage"}));
  }
  if (!run.data->truth && !labels_can_judge(run.data->test.y)) {
    results.note(
        fmt::format("fewer than {} test rows differ from their most common label, which is too few to "
                    "call any row helpful or harmful",
                    fewest_unusual_labels));
  }
  if (!run.data->truth && !run.settings.metric->traits().continuous) {
    results.note(
        "on test rows this metric is a step function, so many influences are exactly 0; log_loss tells more");
  }
}

void report_rows(const Run& run, Results& results) {
  const RowMeasures& measures = *run.measures;
  DataTable& samples = results.table("samples");
  std::vector<std::string> status = samples.find("status")->texts;
  std::map<std::string, std::vector<std::string>> marked;
  for (Index i = 0; const std::string& reason : measures.deletions.status) {
    const Index row = run.input_rows()[i++];
    if (reason == "ok") continue;
    status[row] = reason;
    marked[reason].push_back(std::to_string(row + 1));
  }
  for (const auto& [reason, rows] : marked) {
    results.note(fmt::format("{}, so no deletion measures, for row{} {}", reason, rows.size() > 1 ? "s" : "",
                             join(rows)));
  }
  samples.set("status", std::move(status));
  const std::initializer_list<std::pair<const char*, const Vector*>> columns{
      {"loo_prediction", &measures.prediction},
      {"loo_loss", &measures.loss},
      {"leverage", &measures.deletions.leverage},
      {"influence", &measures.influence},
      {"influence_se", &measures.influence_se},
      {"dfbeta", &measures.dfbeta},
      {"cook", &measures.cook},
      {"inexactness", &measures.inexactness}};
  for (const auto& [name, values] : columns) samples.set(name, run.by_input_row(in(*values)));
}

void report_error(const Run& run, Value& summary, Results& results) {
  const Problem& problem = run.model->problem;
  const Vector& predictions = run.measures->prediction;
  const auto mean_of = [&](const Metric& metric) {
    return mean_error(metric, *problem.loss, predictions, problem.y, problem.weights);
  };
  const Index without = predictions.array().isNaN().count();
  const double error = mean_of(*run.settings.metric);
  summary.set("test_error", without == 0 ? error : undefined);
  summary.set("undefined_rows", without);
  if (without > 0) summary.set("test_error_of_defined_rows", error);
  if (std::isnan(error)) return;
  std::string text = fmt::format("Leave-one-out {}{}: {}", run.name_of("metric"),
                                 without > 0 ? " of the rows that have one" : "", error_in_words(error));
  if (run.has_classes() && !run.data->truth) {
    summary.set("misclassification", without == 0 ? mean_of(*run.settings.error_rate) : undefined);
    text += fmt::format(", with {:.1f}% misclassified", 100 * mean_of(*run.settings.error_rate));
  }
  const bool grouped = !run.groups.empty() && std::ssize(run.groups) < problem.rows();
  if (grouped) text += ", for a new row of a group that the model has seen";
  results.say(Finding::Rank::answer, text + ".");
  if (!run.data->truth) results.headlines.emplace_back("loo.test_error");
}

class LooStep : public Step {
 public:
  explicit LooStep(Params& options) : coefficients_(options) {
    method_ = options.pick<LooMethod>("method", names_, "how each deletion is solved");
  }

  void compute(Run& run) override {
    const bool regression = !run.has_classes() && has_identity_response(*run.settings.loss);
    run.measures =
        measure_rows(run.model->problem, *run.fitted,
                     {method_, run.test_error.get(), regression, coefficients_.prepare(run), run.team});
    coefficients_.finish(run);
  }

  [[nodiscard]] bool is_shared() const override { return true; }
  void assist(Run& run) override { send_deletions(*run.team, run.model->problem, *run.fitted, method_); }

  void report(const Run& run, Value& summary, Results& results) const override {
    const RowMeasures& measures = *run.measures;
    const Deletions& deletions = measures.deletions;
    const double worst = measures.inexactness.maxCoeff<Eigen::PropagateNumbers>();
    const bool mixed = method_ == LooMethod::automatic && deletions.approximated > 0;
    summary.set("method", method_ != LooMethod::automatic ? names_[static_cast<int>(method_)]
                                                          : (mixed ? "one_step_and_exact" : "exact"));
    summary.set("evaluated_on", run.test_error ? run.test_error->evaluated_on() : "none");
    summary.set("max_inexactness", worst);
    summary.set("one_step_rows", deletions.approximated);
    summary.set("refitted_rows", deletions.refitted);
    summary.set("dfbeta_mean", measures.dfbeta.mean());
    if (deletions.approximated > 0 || worst > 1e-6) {
      results.note(fmt::format(
          "{}; the largest estimated relative error of a deletion is {:.1e} (see the column inexactness)",
          deletions.approximated > 0 ? count_of(deletions.approximated, "row") + " got one step only"
                                     : "rounding limits the accuracy here",
          worst));
    }
    report_rows(run, results);
    coefficients_.report(run, results);
    report_error(run, summary, results);
    if (run.test_error && run.rows_can_be_ranked()) report_influence(run, summary, results);
    if (measures.dfbeta.maxCoeff<Eigen::PropagateNumbers>() == 0) {
      results.say(
          Finding::Rank::answer,
          "No deletion moves a feature's coefficient: the fit is exact, or the penalty holds them all at 0.");
    } else if (!run.data->truth && run.rows_can_be_ranked() && measures.dfbeta.array().isFinite().any()) {
      results.say(Finding::Rank::answer,
                  fmt::format("Rows that move the coefficients most (dfbeta is n times the squared change of "
                              "the {}coefficients):",
                              run.settings.standardize ? "standardised " : ""),
                  run.show_rows(results, greatest(measures.dfbeta, rows_shown),
                                {"dfbeta", "leverage", "most_moved", "moved_by"}));
    }
    results.comparison("dfbeta").sorted = sorted_values(in(measures.dfbeta));
    results.comparison("cook").sorted = sorted_values(in(measures.cook));
    if (!run.test_error)
      results.note("without test rows there is no test influence; 'test' or 'holdout' would give it");
    if (std::count(deletions.status.begin(), deletions.status.end(), status_text(Outcome::stalled)) > 0) {
      results.failure = "some deletions did not converge";
    }
  }

 private:
  std::vector<std::string> names_{"auto", "exact", "one_step", "refit"};
  LooMethod method_;
  LooCoefficients coefficients_;
};

}  // namespace

std::unique_ptr<Step> loo_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<LooStep>(options);
}

}  // namespace ermine
