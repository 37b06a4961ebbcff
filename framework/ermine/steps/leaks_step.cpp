#include <map>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>
#include <ermine/tune/wild_rows.hpp>

namespace ermine {
namespace {

Groups features_of_categories(const Dataset& data) {
  std::map<std::string, std::vector<Index>> by_column;
  for (Index j = 0; j < std::ssize(data.origins); ++j) {
    if (data.origins[j].kind == FeatureOrigin::Kind::level) by_column[data.origins[j].column].push_back(j);
  }
  Groups categories;
  for (auto& [column, features] : by_column) categories.push_back(std::move(features));
  return categories;
}

/// The input columns that these features come from.
std::vector<std::string> column_names(const Run& run, const std::vector<Index>& features) {
  std::vector<std::string> names;
  for (const Index j : features) {
    const std::string name = run.data->origins.empty() ? run.feature_name(j) : run.data->origins[j].column;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return names;
}

std::string leak_in_words(const Run& run, std::vector<std::string> names) {
  const Leak& leak = *run.leak;
  const bool one = names.size() == 1;
  for (std::string& name : names) name = in_quotes(name);
  std::string text = fmt::format("The {} {} {} the label away: ", one ? "column" : "columns", join(names),
                                 one ? "gives" : "give");
  if (run.has_classes()) {
    text += one ? "it tells the two classes apart" : "they tell the two classes apart";
  } else {
    text += one ? "the label follows from it" : "the label is a weighted sum of them";
    text += leak.rounded ? " to about three digits" : " exactly";
  }
  if (leak.exceptions > 0) text += ", in all but " + count_of(leak.exceptions, "row");
  text += fmt::format(". If {} would not be known before the label is, leave {} out with --drop.",
                      one ? "it" : "they", one ? "it" : "them");
  const std::vector<FeatureOrigin>& origins = run.data->origins;
  if (one && !origins.empty() && origins[leak.features[0]].kind == FeatureOrigin::Kind::level &&
      leak.features.size() > 2)
    text += " If it names groups of rows, such as patients, give it to --group.";
  if (!run.rows_can_be_ranked())
    text += " No row is ranked, as the errors that are left say nothing about the rows.";
  return text;
}

class LeaksStep : public Step {
 public:
  void compute(Run& run) override {
    if (run.data->truth) return;
    if (run.has_classes()) {
      run.leak = leak_of_classes(*run.model, *run.fitted, features_of_categories(*run.data));
      return;
    }
    std::vector<Index> wild = run.wild_rows;
    for (const Index i : rows_with_wild_errors(run.model->problem, run.fitted->z)) {
      if (std::find(wild.begin(), wild.end(), i) == wild.end()) wild.push_back(i);
    }
    run.leak = leak_of_quantity(*run.model, wild);
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const std::vector<std::string> names =
        run.leak ? column_names(run, run.leak->features) : std::vector<std::string>();
    summary.set("columns", names);
    if (run.leak) {
      results.say(Finding::Rank::answer, leak_in_words(run, names));
    } else if (run.weakest_did_best) {
      results.note(weakest_did_best_note);
    }
  }
};

}  // namespace

std::unique_ptr<Step> leaks_step(Params& /*options*/, const Settings& /*settings*/) {
  return std::make_unique<LeaksStep>();
}

}  // namespace ermine
