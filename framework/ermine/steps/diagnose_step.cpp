#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/measures/doubt.hpp>
#include <ermine/numerics/ranks.hpp>
#include <ermine/problem/link.hpp>
#include <ermine/steps/diagnose_quality.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

constexpr Index labels_shown = 8;
constexpr Index clean_labels_shown = 3;
constexpr Index coefficients_shown = 5;
constexpr Index sign_changes_named = 3;

/// How surprising each label is to the model that never saw it. For classes, the leave-one-out margin against
/// the label. For a quantity, the leave-one-out residual in units of its robust standard deviation.
Vector suspicion(const Run& run, const TameFit& tame) {
  constexpr double rounding = 1e-13;
  const Problem& problem = run.model->problem;
  const Vector& unseen = tame.predictions;
  if (run.has_classes()) return -problem.y.cwiseProduct(unseen);
  const Eigen::ArrayXd means = responses(*problem.loss, unseen);
  const Eigen::ArrayXd y = problem.y;
  // For counts, (y - mean) / sqrt(mean), in a form that lets a wild row's mean overflow.
  const bool counts = problem.loss->traits().labels == Labels::count;
  Eigen::ArrayXd residuals = counts ? Eigen::ArrayXd(y / means.sqrt() - means.sqrt()) : y - means;
  residuals = residuals.abs() * (problem.weights.array() * (1 - tame.leverage.array())).sqrt();
  const double spread = robust_scale(residuals);
  const double least_spread = rounding * problem.y.cwiseAbs().mean();
  if (spread > least_spread) return residuals / spread;
  // The other rows are fitted exactly, so only a wild one stands out.
  Vector of_wild = Vector::Constant(problem.rows(), undefined);
  of_wild(tame.set_aside) = residuals(tame.set_aside) / least_spread;
  return of_wild;
}

Doubts doubt_labels(const Run& run, const TameFit& tame) {
  const Problem& problem = run.model->problem;
  if (!run.has_classes())
    return doubt_quantities({problem, tame.predictions, tame.leverage, run.weight_unit()});
  Vector chances = doubt_classes(tame.predictions, problem.y);
  if (tame.set_aside.empty()) return {chances};
  // A mistyped feature makes one confident mistake, which is no evidence against the other labels.
  const std::vector<Index> others = rows_other_than(tame.set_aside, problem.rows());
  chances(others) = doubt_classes(tame.predictions(others), problem.y(others));
  return {chances};
}

/// A wrong class shows only where the model gives the right one odds of about 20 to 1.
bool is_seldom_sure(const Vector& scores) {
  constexpr double sure_score = 3;
  constexpr double seldom = 0.1;
  return (scores.array().abs() > sure_score).cast<double>().mean() < seldom;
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
  void compute(Run& run) override {
    quality_.emplace(run);
    tame_.emplace(run);
    const Index rows = run.model->problem.rows();
    const bool ranked = run.rows_can_be_ranked();
    suspicion_ = ranked ? suspicion(run, *tame_) : Vector::Constant(rows, undefined);
    doubts_ = ranked ? doubt_labels(run, *tame_) : Doubts{Vector::Zero(rows)};
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    quality_->report(run, *tame_, summary, results);
    report_labels(run, summary, results);
    summary.set("fragile_signs", run.rows_can_be_ranked() ? std::ssize(run.sign_changes) : 0);
    if (!run.rows_can_be_ranked()) return;
    show_fragile(run, results);
    draw(run, results);
  }

 private:
  void report_labels(const Run& run, Value& summary, Results& results) const {
    const auto is_doubtful = doubts_.chances.array() > doubtful_chance;
    const Index doubtful = is_doubtful.count();
    summary.set("doubtful_labels", doubtful);
    DataTable& samples = results.table("samples");
    const bool counts = link_of(*run.settings.loss) == Link::log;
    if (counts)
      samples.set("loo_response",
                  run.by_input_row(in(responses(*run.settings.loss, run.measures->prediction))));
    samples.set("suspicion", run.by_input_row(in(suspicion_)));
    samples.set("doubtful", run.by_input_row(in(Vector(doubts_.chances.array().isNaN().select(
                                undefined, is_doubtful.cast<double>())))));
    samples.set("wrong_probability", run.by_input_row(in(doubts_.chances)));
    if (!suspicion_.array().isFinite().any()) return;

    const std::string unit =
        run.has_classes() ? "the log odds against the label" : "the error in robust standard deviations";
    const std::string nor = tame_->set_aside.empty() ? "" : " or " + run.rows_in_words(tame_->set_aside);
    if (doubtful > 0) {
      const std::string count = doubtful == 1 ? "1 label behaves like a wrong one"
                                              : fmt::format("{} labels behave like wrong ones", doubtful);
      results.say(
          Finding::Rank::answer,
          fmt::format("{}. Those that look most wrong to a model that never saw them{} (suspicion is {}):",
                      count, nor, unit),
          show_labels(run, results, greatest(is_doubtful.select(suspicion_, undefined), labels_shown),
                      "wrong_probability"));
      return;
    }
    std::string verdict = "There is no sign of wrong labels";
    if (!tame_->set_aside.empty()) verdict += " beyond " + run.rows_in_words(tame_->set_aside);
    if (doubts_.long_tail && tame_->set_aside.empty())
      verdict += ", though the errors have a long tail, in which some could hide";
    if (run.has_classes() && is_seldom_sure(tame_->predictions))
      verdict += ", though the model is seldom sure enough of a class to show one";
    if (doubts_.chances.array().isNaN().all())
      verdict = "The rows are too few to tell whether a label is wrong";
    results.say(
        Finding::Rank::answer,
        fmt::format("{}. Some must still look most wrong to a model that never saw them{} (suspicion is {}):",
                    verdict, nor, unit),
        show_labels(run, results, greatest(suspicion_, clean_labels_shown), ""));
  }

  /// Each label stands beside what was predicted for it, in its own terms.
  DataTable show_labels(const Run& run, Results& results, const std::vector<Index>& rows,
                        const std::string& further) const {
    DataTable shown = run.show_rows(results, rows, {"suspicion", further});
    const Vector predicted = responses(*run.settings.loss, tame_->predictions(rows));
    if (run.has_classes() || !predicted.array().isFinite().any()) return shown;
    const auto place = std::find_if(shown.columns.begin(), shown.columns.end(),
                                    [](const Column& column) { return column.name == "suspicion"; });
    shown.columns.insert(place, {"predicted", to_std(predicted)});
    return shown;
  }

  static void show_fragile(const Run& run, Results& results) {
    DataTable table = results.table("coefficients");
    if (table.find("largest_change") == nullptr) return;
    const Vector changes = as_vector(table.find("largest_change")->numbers);
    const Index first = run.settings.intercept ? 1 : 0;
    Vector sizes = changes.cwiseAbs();
    sizes.head(first).setConstant(undefined);
    sizes.tail(sizes.size() - first).array() *= run.model->scaling.scale().array();
    if (!(sizes.array() > 0).any()) return;
    // A sum within the deletion's own error of 0 is 0, as where the lasso lets a feature go.
    const Eigen::ArrayXd after = as_vector(table.find("estimate")->numbers) + changes;
    table.set("becomes",
              to_std((after.abs() < 2 * deletion_tolerance * changes.array().abs()).select(0, after)));
    std::vector<std::string> names;
    for (const SignChange& change : run.sign_changes)
      names.push_back(run.feature_name(change.column) + " without " + run.rows_in_words({change.row}));
    const std::vector<Index> lines = greatest(sizes, coefficients_shown);
    const bool levels =
        std::ranges::any_of(lines, [&](Index line) { return run.has_no_baseline(line - first); });
    results.say(Finding::Rank::answer,
                fmt::format("Coefficients that one row moves most ({} would change sign{}{}){}:", names.size(),
                            names.empty() ? "" : ": ", join(names, sign_changes_named),
                            levels ? ". Each level of a category is measured from the category's middle" : ""),
                table.excerpt(lines, {"name", "estimate", "without_row", "becomes"}));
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

  std::optional<DiagnoseQuality> quality_;
  std::optional<TameFit> tame_;
  Vector suspicion_;
  Doubts doubts_;
};

}  // namespace

std::unique_ptr<Step> diagnose_step(Params& /*options*/, const Settings& /*settings*/) {
  return std::make_unique<DiagnoseStep>();
}

}  // namespace ermine
