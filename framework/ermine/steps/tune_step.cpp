#include <fmt/format.h>

#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>
#include <ermine/tune/wild_rows.hpp>

namespace ermine {
namespace {

class TuneStep : public Step {
 public:
  TuneStep(Params& params, const Settings& settings) : strength_(settings.penalty->elastic()) {
    options_.criterion =
        params.pick<TuneCriterion>("criterion", {"loo", "risk", "squared_risk"}, "what to minimise");
    const std::string method = params.choice("method", "auto", {"auto", "exact", "one_step"},
                                             "of the deletions; auto is exact where that is cheap");
    if (method != "auto") options_.exact = method == "exact";
    options_.factors =
        params.reals("factors", {}, positive, "multiples of the penalty to try, in place of the default path");
    options_.count = params.integer("count", 20, {2, 1000}, "points on the default path");
    if (ridge_strength(*settings.penalty) == 0)
      params.refuse("", "there is no penalty to tune", "Add one, such as ridge, with a strength above 0");
    if (options_.criterion != TuneCriterion::loo && settings.labels() != Labels::real) {
      params.refuse("criterion", "the risk estimate is for regression", "Use 'criterion: loo'");
    }
  }

  void compute(Run& run) override {
    run.prepare_model();
    Problem& problem = run.model->problem;
    if (options_.criterion != TuneCriterion::loo && !problem.equal_weights()) {
      throw InputError("", "the risk estimate is for rows of equal weight", "Use 'criterion: loo'");
    }
    // A step function, or an error of infinite mean, would choose by chance; the loss stands in for it.
    const bool steady =
        run.settings.metric->traits().continuous && !(run.test_error && run.test_error->is_excess());
    metric_name_ = steady ? run.name_of("metric") : "loss";
    const Metric& metric = steady ? *run.settings.metric : own_loss_;
    options_.groups = run.groups;
    if (run.data->truth) {
      path_ = tune(problem, metric, options_);
    } else {
      TamePath tame = tune_without_wild_rows(problem, metric, options_, run.wild_rows);
      path_ = std::move(tame.path);
      set_aside_ = std::move(tame.set_aside);
      if (!set_aside_.empty()) run.wild_rows = set_aside_;
    }
    run.tuned = true;
    run.weakest_did_best = path_.still_falling;
    problem.penalty = problem.penalty->scaled(best().factor);
    // A fit without the wild rows is no start for one with them: their loss there may overflow.
    if (set_aside_.empty()) run.fitted = Fit{path_.w};
    run.penalty_text = run.name_of("penalty") + " (" + strength_text() + ")";
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const std::string score = criterion_in_words();
    DataTable& table = results.table("tune");
    table.columns = {{"factor"}, {"score"}, {"df"}, {"active"}};
    for (const TunePath::Point& point : path_.points) {
      for (Index j = 0;
           const double number : {point.factor, point.score, point.df, static_cast<double>(point.active)})
        table.columns[j++].numbers.push_back(number);
    }
    summary.set("factor", best().factor);
    for (const auto& [name, strength] : strengths()) {
      summary.set(name, strength * best().factor);
      table.set(name, to_std(strength * as_vector(table.find("factor")->numbers)));
    }
    summary.set("score", best().score);
    summary.set("criterion", score);
    const std::string axis = strengths().empty() ? "factor" : strengths()[0].first;
    results.headlines.push_back("tune." + axis);
    summary.set("rows_set_aside", std::ssize(set_aside_));
    const std::string without = set_aside_.empty() ? "" : " without " + run.rows_in_words(set_aside_);
    results.say(Finding::Rank::setting,
                fmt::format("Tuned the penalty to {}, where the {}{} is least ({:.4g}).", strength_text(),
                            score, without, best().score));
    // The step `leaks` may know a better reason, and then gives that.
    if (path_.still_falling && !run.has_step("leaks")) results.note(weakest_did_best_note);
    const std::vector<double>& x = table.find(axis)->numbers;
    results.figures.push_back({"tune",
                               "The " + score + " along the path of penalties.",
                               axis,
                               score,
                               {{Series::Style::line, "", 0, x, table.find("score")->numbers},
                                {Series::Style::points, "chosen", 1, {x[path_.best]}, {best().score}}},
                               true});
  }

 private:
  [[nodiscard]] const TunePath::Point& best() const { return path_.points[path_.best]; }

  [[nodiscard]] std::string criterion_in_words() const {
    if (options_.criterion == TuneCriterion::risk) return "absolute risk estimate";
    if (options_.criterion == TuneCriterion::squared_risk) return "risk estimate";
    return fmt::format("{}leave-one-{}out {}", path_.exact ? "" : "one-step ", path_.by_groups ? "group-" : "",
                       metric_name_);
  }

  /// The untuned penalty's parameters, where its traits tell them.
  [[nodiscard]] std::vector<std::pair<std::string, double>> strengths() const {
    if (!strength_) return {};
    if (strength_->l1 > 0 && strength_->l2 > 0) return {{"l1", strength_->l1}, {"l2", strength_->l2}};
    return {{"lambda", strength_->l1 + strength_->l2}};
  }

  [[nodiscard]] std::string strength_text() const {
    std::string text;
    for (const auto& [name, strength] : strengths())
      text += fmt::format("{}{} {:.4g}", text.empty() ? "" : ", ", name, strength * best().factor);
    return text.empty() ? fmt::format("{:.4g} times its given strength", best().factor) : text;
  }

  std::optional<ElasticWeights> strength_;
  TuneOptions options_;
  LossAsMetric own_loss_;
  std::string metric_name_;
  TunePath path_;
  std::vector<Index> set_aside_;
};

}  // namespace

std::unique_ptr<Step> tune_step(Params& options, const Settings& settings) {
  return std::make_unique<TuneStep>(options, settings);
}

}  // namespace ermine
