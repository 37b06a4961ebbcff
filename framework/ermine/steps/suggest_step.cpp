
#include <fmt/format.h>

#include <ermine/active/suggest.hpp>
#include <ermine/base/text.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

class SuggestStep : public Step {
 public:
  SuggestStep(Params& options, const Settings& settings)
      : selector_(options.plugin<Selector>("selector", default_selector(*settings.loss), "the rule")),
        batch_(options.integer("batch", 10, {1, infinity}, "rows to suggest")) {
    require_selectable(options, *selector_, *settings.loss, *settings.penalty);
    if (selector_->traits().sees_labels)
      options.refuse("selector", "this selector sees labels, which only a simulation has", "Choose another");
  }

  [[nodiscard]] bool needs_unlabelled() const override { return true; }

  void compute(Run& run) override {
    run.prepare_model();
    picks_ =
        suggest_rows(run.model->problem, *selector_, run.settings.error_rate.get(), batch_, run.settings.seed);
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const Index waiting = run.model->problem.y.array().isNaN().count();
    summary.set("labelled", run.model->problem.rows() - waiting);
    summary.set("pool", waiting);
    summary.set("suggested", std::ssize(picks_));
    std::vector<Index> places;
    Column predictions{"prediction"};
    Column scores{"score"};
    Column reasons{"reason"};
    for (const Pick& pick : picks_) {
      places.push_back(run.input_rows()[pick.row]);
      predictions.numbers.push_back(pick.prediction);
      scores.numbers.push_back(pick.score);
      reasons.texts.push_back(std::isnan(pick.prediction)
                                  ? "drawn at random: the labels so far do not give a model"
                                  : selector_->reason());
    }
    DataTable& table = results.table("suggestions");
    table.columns = picks_.empty() ? std::vector<Column>{{"row"}, {"id"}}
                                   : results.table("samples").excerpt(places, {"row", "id"}).columns;

    table.columns.insert(table.columns.end(), {predictions, scores, reasons});
    if (picks_.empty())
      return results.say(Finding::Rank::answer, "Every row has a label, so there is none to suggest.");
    constexpr int most_printed = 50;  // about a screenful; the table holds them all
    const std::vector<Index> all = index_range(std::min<Index>(std::ssize(picks_), most_printed));
    const std::string at_random = run.has_classes() ? "rows are drawn at random until both classes are seen"
                                                    : "rows are drawn at random until there is a fit";
    results.say(Finding::Rank::answer,
                fmt::format("Label these {} next, then run this again. Each was chosen because {}:",
                            count_of(std::ssize(picks_), "row"),
                            std::isnan(picks_[0].prediction) ? at_random : selector_->reason()),
                table.excerpt(all, {"row", run.data->ids.empty() ? "" : "id", "prediction", "score"}));
    if (std::ssize(picks_) < batch_)
      results.note(fmt::format("the batch is short: only {} had no label", count_of(waiting, "row")));
  }

 private:
  std::shared_ptr<const Selector> selector_;
  Index batch_;
  std::vector<Pick> picks_;
};

}  // namespace

std::unique_ptr<Step> suggest_step(Params& options, const Settings& settings) {
  return std::make_unique<SuggestStep>(options, settings);
}

}  // namespace ermine
