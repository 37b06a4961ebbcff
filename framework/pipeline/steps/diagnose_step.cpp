#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/pipeline/run.hpp>
#include <ermine/pipeline/step.hpp>

namespace ermine {
namespace {

/// How surprising each label is to the model that never saw it. For classes, the leave-one-out margin against
/// the label. For a quantity, the leave-one-out residual in units of its robust standard deviation.
Vector suspicion(const Run& run) {
  const Problem& problem = run.model->problem;
  const Vector& unseen = run.measures->prediction;
  if (run.has_classes()) return -problem.y.cwiseProduct(unseen);
  Vector means(unseen.size());
  problem.loss->response(in(unseen), out(means));
  Eigen::ArrayXd residuals = (problem.y - means).array().abs() *
                             (problem.weights.array() * (1 - run.measures->deletions.leverage.array())).sqrt();
  if (problem.loss->traits().labels == Labels::count) residuals /= means.array().sqrt();
  constexpr double normal_median = 0.6744897501960817;
  const double spread = median(to_std(residuals.matrix())) / normal_median;
  return residuals / (spread > 1e-13 * problem.y.cwiseAbs().mean() ? spread : undefined);
}

/// The rows with the largest values, and an even share of the rest, so that a figure stays small.
std::vector<Index> rows_to_draw(const Vector& values) {
  constexpr Index most = 1500;
  std::vector<Index> rows = greatest(values, most);
  for (Index k = 0; k < most && values.size() > most; ++k) rows.push_back(k * values.size() / most);
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

class DiagnoseStep : public Step {
 public:
  void compute(Run& run) override { suspicion_ = suspicion(run); }

  void report(const Run& run, Value& summary, Results& results) const override {
    report_quality(run, summary, results);
    results.table("samples").set("suspicion", run.by_input_row(in(suspicion_)));
    // Odds of 9 to 1 against a class; or a residual that chance would give in one such data set of twenty.
    const double limit =
        run.has_classes() ? std::log(9) : critical_value(1 - 0.05 / static_cast<double>(suspicion_.size()));
    const Index doubtful = (suspicion_.array() > limit).count();
    summary.set("doubtful_labels", doubtful);
    if (suspicion_.array().isFinite().any())
      results.say(
          Finding::Rank::answer,
          fmt::format("Labels that look most wrong to a model that never saw them ({} above {:.1f}, {}):",
                      count_of(doubtful, "row"), limit,
                      run.has_classes() ? "in log odds against the label" : "in standard deviations"),
          run.show_rows(results, greatest(suspicion_, 8), {"loo_prediction", "suspicion"}));
    report_fragile(run, summary, results);
    draw(run, results);
  }

 private:
  static void report_quality(const Run& run, Value& summary, Results& results) {
    const Problem& problem = run.model->problem;
    const Vector& unseen = run.measures->prediction;
    // The constant is left out in turn too, by one Newton step, so that the two errors compare.
    Vector constant = Vector::Constant(problem.rows(), best_constant(problem).value_or(0));
    const Eigen::ArrayXd curvatures = problem.curvatures(constant);
    const Eigen::ArrayXd others = curvatures.sum() - curvatures;
    if (problem.intercept())
      constant.array() += (others > 0).select(problem.slopes(constant).array() / others, 0);
    constant = unseen.array().isFinite().select(constant, undefined);
    const auto mean_of = [&](const Metric& metric, const Vector& z) {
      return mean_error(metric, *problem.loss, z, problem.y, problem.weights);
    };
    const double baseline = mean_of(*run.settings.metric, constant);
    const double own = mean_of(*run.settings.metric, unseen);
    summary.set("baseline_error", baseline);
    if (!std::isfinite(own)) return;
    std::string text =
        fmt::format("A model that ignores the features has {} {:.4g}", run.name_of("metric"), baseline);
    if (run.has_classes())
      text += fmt::format(", and the smaller class is {:.1f}% of the rows",
                          50 * (1 - std::abs(problem.y.dot(problem.weights)) / problem.weights.sum()));
    if (own >= baseline - 1e-9 * std::abs(baseline)) {
      text += ". This model does no better, so read what follows with care";
    } else if (own >= 0) {
      text += fmt::format("; this model's is {:.0f}% lower", 100 * (1 - own / baseline));
    }
    const auto after = std::find_if(results.findings.begin(), results.findings.end(),
                                    [](const Finding& f) { return f.table.rows() > 0; });
    results.findings.insert(after, {Finding::Rank::answer, text + "."});
  }

  static void report_fragile(const Run& run, Value& summary, Results& results) {
    const DataTable& table = results.table("coefficients");
    if (table.find("largest_change") == nullptr) return;
    const Vector changes = as_vector(table.find("largest_change")->numbers);
    const Vector estimates = as_vector(table.find("estimate")->numbers);
    const Index first = run.settings.intercept ? 1 : 0;
    Vector sizes = changes.cwiseAbs();
    sizes.head(first).setConstant(undefined);
    sizes.tail(sizes.size() - first).array() *= run.model->scaling.scale().array();
    const Index flips =
        (estimates.array() * (estimates + changes).array() < 0).tail(sizes.size() - first).count();
    summary.set("fragile_signs", flips);
    if (!(sizes.array() > 0).any()) return;
    results.say(Finding::Rank::answer,
                fmt::format("Coefficients that one row moves most ({} would change sign):", flips),
                table.excerpt(greatest(sizes, 5), {"name", "estimate", "largest_change", "without_row"}));
  }

  void draw(const Run& run, Results& results) const {
    const RowMeasures& measures = *run.measures;
    const std::vector<Index> rows = rows_to_draw(measures.dfbeta);
    if (rows.empty()) return;
    std::vector<double> numbers;
    for (const Index i : rows) numbers.push_back(static_cast<double>(run.input_rows()[i] + 1));
    results.figures.push_back({"dfbeta_by_row",
                               "How far each row moves the coefficients.",
                               "row",
                               "dfbeta",
                               {{Series::Style::cloud, "", 0, numbers, to_std(measures.dfbeta(rows))}}});
    results.figures.push_back(
        {"suspicion",
         "Rows that are both suspect (high) and of high leverage (right) do the most damage.",
         "leverage",
         "suspicion",
         {{Series::Style::cloud, "", 0, to_std(measures.deletions.leverage(rows)), to_std(suspicion_(rows))}}});
    if (!suspicion_(rows).array().isFinite().any()) results.figures.pop_back();
  }

  Vector suspicion_;
};

}  // namespace

std::unique_ptr<Step> diagnose_step(Params& /*options*/, const Settings& /*settings*/) {
  return std::make_unique<DiagnoseStep>();
}

}  // namespace ermine
