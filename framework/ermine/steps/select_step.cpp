#include <algorithm>

#include <fmt/format.h>

#include <ermine/active/learner.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

class SelectStep : public Step {
 public:
  SelectStep(Params& options, const Settings& settings)
      : where_(options.where()),
        selector_(options.plugin<Selector>("selector", default_selector(*settings.loss), "the rule")),
        start_(options.integer("start", 10, {1, infinity}, "labels drawn at random to begin with")),
        budget_(options.integer("budget", std::max<Index>(100, start_), {static_cast<double>(start_), infinity},
                                "labels in all, at the end")),
        batch_(options.integer("batch", 1, {1, infinity}, "rows chosen between refits")) {
    require_selectable(options, *selector_, *settings.loss, *settings.penalty);
  }

  void compute(Run& run) override {
    run.prepare_model();
    if (!run.test_error)
      throw InputError(where_, "'select' needs a test error to judge by",
                       "Give 'test' or 'holdout'; to label real rows, use 'ermine suggest'");
    const Problem& pool = run.model->problem;
    const Index budget = std::min(budget_, pool.rows());
    std::vector<Index> shuffled = index_range(pool.rows());
    Random(run.settings.seed, "start", {run.replicate}).shuffle(shuffled);
    Learner learner(pool, *selector_, {run.test_error.get(), run.settings.error_rate.get()}, budget,
                    Random(run.settings.seed, "select", {run.replicate}));
    Progress progress("choosing rows", budget);
    for (Index k = 0; k < std::min(start_, budget); ++k) picks_.push_back({shuffled[k]});
    Vector by_chance;
    for (Index count = 0; count < budget;) {
      if (count > 0) {
        for (const Pick& pick : learner.choose(std::min(batch_, budget - count))) picks_.push_back(pick);
      }
      std::vector<Index> fresh;
      for (; count < std::ssize(picks_); ++count) fresh.push_back(picks_[count].row);
      learner.label(fresh);
      progress.advance(std::ssize(fresh));
      if (!is_checkpoint(count, std::ssize(fresh)) && count < budget) continue;
      // Random selection goes on from the same start. With one class so far, each model is the constant 0.
      const Solution chance =
          solve(pool.only({shuffled.begin(), shuffled.begin() + count}), by_chance, default_tolerance);
      by_chance = chance.outcome == Outcome::one_class ? Vector::Zero(pool.columns()) : chance.w;
      labels_.push_back(static_cast<double>(count));
      errors_.push_back(run.test_error->at(learner.fit().w()));
      random_errors_.push_back(chance.outcome == Outcome::stalled ? undefined : run.test_error->at(by_chance));
    }
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const std::vector<double> gains = to_std(as_vector(random_errors_) - as_vector(errors_));
    // The labels from which on a curve stays at or below the final error of random rows.
    const auto needed = [&](const std::vector<double>& errors) {
      std::size_t place = errors.size() - 1;
      while (place > 0 && errors[place - 1] <= random_errors_.back()) --place;
      return labels_[place];
    };
    const double saved = gains.back() > 0 ? std::max(0.0, needed(random_errors_) - needed(errors_)) : 0;
    summary.set("test_error", errors_.back());
    summary.set("random_test_error", random_errors_.back());
    summary.set("gain", gains.back());
    summary.set("labels_saved", saved);
    results.headlines.insert(results.headlines.end(), {"select.test_error", "select.random_test_error",
                                                       "select.gain", "select.labels_saved"});
    const std::string metric = run.name_of("metric");
    results.add_curve(summary, {"learning_curve", "labels", metric, "select.error_at", "chosen"}, labels_,
                      errors_);
    results.add_curve(summary, {"learning_curve", "labels", metric, "select.random_error_at", "random", true},
                      labels_, random_errors_);
    results.add_curve(summary, {"gain", "labels", "gain in " + metric + " over random", "select.gain_at", ""},
                      labels_, gains);
    DataTable& curve = results.table("learning_curve");
    curve.columns = {
        {"labels", labels_}, {"test_error", errors_}, {"random_test_error", random_errors_}, {"gain", gains}};

    std::vector<Index> rows;
    std::vector<double> scores;
    for (const Pick& pick : picks_) {
      rows.push_back(pick.row);
      scores.push_back(pick.score);
    }
    results.table("selected").columns = run.show_rows(results, rows, {}).columns;
    results.table("selected").set("score", scores);
    results.say(
        Finding::Rank::answer,
        fmt::format("With {} labels the {} is {:.4g}, against {:.4g} for random rows; {} labels were saved.",
                    labels_.back(), metric, errors_.back(), random_errors_.back(), saved));
    if (labels_.back() < static_cast<double>(budget_)) results.note("the pool ran out before the budget did");
  }

 private:
  /// The curve has a point at the start, and at round counts: every 10 up to 100, every 50 up to 1000, and so
  /// on.
  [[nodiscard]] bool is_checkpoint(Index count, Index fresh) const {
    Index spacing = 10;
    for (Index end = 100; count > end; end *= 10) spacing = end / 2;
    constexpr int small_budget = 30;  // so few labels that every count gets a point
    return count == fresh || budget_ <= small_budget || count % spacing < fresh;
  }

  std::string where_;
  std::shared_ptr<const Selector> selector_;
  Index start_;
  Index budget_;
  Index batch_;
  std::vector<Pick> picks_;
  std::vector<double> labels_;
  std::vector<double> errors_;
  std::vector<double> random_errors_;
};

}  // namespace

std::unique_ptr<Step> select_step(Params& options, const Settings& settings) {
  return std::make_unique<SelectStep>(options, settings);
}

}  // namespace ermine
