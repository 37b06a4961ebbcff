#include <fmt/format.h>

#include <ermine/deletion/group_deletions.hpp>
#include <ermine/steps/diagnose_quality.hpp>

namespace ermine {
namespace {

/// Groups that are single rows add nothing, and one group leaves nothing to fit.
bool are_worth_leaving_out(const Groups& groups, Index rows) {
  return groups.size() > 1 && std::ssize(groups) < rows;
}

Vector without_own_group(const Problem& problem, const Vector& w, const Groups& groups) {
  const Fit polished{w, problem.x() * w};
  return delete_groups(problem, polished, groups).predictions(problem, polished.z, groups);
}

/// Whether the rows look like the cells of a table of counts: the weights are whole numbers, and most rows have
/// a twin with the same features and the other class.
bool is_table_of_counts(const Run& run) {
  const std::vector<double>& weights = run.data->train.weights;
  const Problem& problem = run.model->problem;
  if (!run.has_classes() || problem.equal_weights()) return false;
  if (!std::ranges::all_of(weights, [](double weight) { return weight == std::round(weight); })) return false;
  const std::vector<Index> firsts = first_equal_rows(problem.x());
  Index twins = 0;
  for (Index i = 0; i < problem.rows(); ++i) {
    if (firsts[i] == i) continue;
    if (problem.y[i] == problem.y[firsts[i]]) return false;
    twins += 2;
  }
  return 2 * twins > problem.rows();
}

/// `advise` adds what the reader should make of a model that is no good.
std::string verdict(const Quality& quality, bool advise) {
  const std::string advice = advise ? ", so read what follows with care" : "";
  constexpr double nearly_all = 0.995;  // would be rounded to 100%
  constexpr double next_to_none = 0.005;
  if (!(quality.error < quality.baseline)) return "this model does no better" + advice;
  std::string lower = "this model's is lower";
  if (quality.reduction >= nearly_all) {
    lower = "this model's is more than 99% lower";
  } else if (quality.reduction >= next_to_none) {
    lower = fmt::format("this model's is {:.0f}% lower", 100 * quality.reduction);
  } else if (!std::isnan(quality.reduction)) {
    lower = "this model's is less than 1% lower";
  }
  return quality.clearly_better ? lower : lower + ", a gain that chance could explain";
}

}  // namespace

TameFit::TameFit(const Run& run)
    : predictions(run.measures->prediction), leverage(run.measures->deletions.leverage) {
  if (run.data->truth) return;
  const Problem& problem = run.model->problem;
  const auto with_known = [&](const std::vector<Index>& rows) {
    std::vector<Index> all;
    std::ranges::set_union(rows, run.wild_rows, std::back_inserter(all));
    return all;
  };
  const TameFit whole = *this;
  const std::vector<Index> suspects =
      with_known(rows_with_wild_errors(problem, predictions, WildErrors::suspected));
  fit_without(run, suspects);
  if (suspects == run.wild_rows) return;
  Vector of_others = predictions;
  of_others(run.wild_rows).setConstant(undefined);
  std::vector<Index> confirmed = rows_with_wild_errors(problem, of_others);
  std::erase_if(confirmed, [&](Index i) { return !std::ranges::binary_search(suspects, i); });
  if (with_known(confirmed) == suspects) return;
  *this = whole;
  fit_without(run, with_known(confirmed));
}

void TameFit::fit_without(const Run& run, std::vector<Index> wild) {
  if (wild.empty()) return;
  const Problem& problem = run.model->problem;
  const OtherRows others(problem, wild);
  const Solution solution = solve(others.problem, {}, default_tolerance);
  if (solution.outcome != Outcome::converged) return;
  const RowMeasures measures = measure_rows(others.problem, {solution.w, others.problem.x() * solution.w}, {});
  set_aside = std::move(wild);
  predictions = problem.x() * others.in_whole(measures.w);
  predictions(others.kept) = measures.prediction;
  // A row that is far out in its features is hard to predict in any case, so it keeps its leverage.
  leverage(others.kept) = measures.deletions.leverage;

  const Groups groups = groups_among(run.groups, others.kept, problem.rows());
  const Metric& metric = *run.settings.metric;
  if (are_worth_leaving_out(groups, others.problem.rows()))
    quality =
        judge_quality(others.problem, metric, without_own_group(others.problem, measures.w, groups), groups);
  if (!quality || std::isnan(quality->error))
    quality = judge_quality(others.problem, metric, measures.prediction, {});
}

DiagnoseQuality::DiagnoseQuality(const Run& run) {
  const Problem& problem = run.model->problem;
  if (are_worth_leaving_out(run.groups, problem.rows())) {
    const Vector unseen = run.group_predictions.size() > 0
                              ? run.group_predictions
                              : without_own_group(problem, run.measures->w, run.groups);
    quality_ = judge_quality(problem, *run.settings.metric, unseen, run.groups);
    by_groups_ = !std::isnan(quality_.error);
  }
  if (!by_groups_) quality_ = judge_quality(problem, *run.settings.metric, run.measures->prediction, {});
}

void DiagnoseQuality::report(const Run& run, const TameFit& tame, Value& summary, Results& results) const {
  summary.set("test_error", quality_.error);
  summary.set("baseline_error", quality_.baseline);
  summary.set("left_out", by_groups_ ? "groups" : "rows");
  summary.set("clearly_better", quality_.clearly_better);
  if (std::isnan(quality_.error)) return;
  const Problem& problem = run.model->problem;
  const std::string metric = run.name_of("metric");
  std::string text;
  const bool counts = is_table_of_counts(run);
  if (by_groups_) {
    text = fmt::format("With each of the {} groups left out in turn, the {} is {}. ", run.groups.size(), metric,
                       error_in_words(quality_.error));
  }
  text += fmt::format("A model that ignores the features has {} {:.4g}", metric, quality_.baseline);
  if (run.has_classes()) {
    text += fmt::format(" (the smaller class is {:.1f}% of the rows)",
                        50 * (1 - std::abs(problem.y.dot(problem.weights)) / problem.weights.sum()));
  }
  text += "; " + verdict(quality_, !tame.quality) + ".";
  if (counts) {
    text = fmt::format(
        "The weights look like counts of {:.0f} cases. Each deletion here takes a whole row with all of its "
        "cases, so "
        "the leave-one-out error, the tuned penalty and any intervals say nothing of single cases. To audit "
        "those, "
        "write a line for each case.",
        as_vector(run.data->train.weights).sum());
  }
  if (!by_groups_ && are_worth_leaving_out(run.groups, problem.rows()))
    text += " This is for new rows of these groups: with a whole group left out, the model cannot predict it.";
  if (tame.quality && std::isfinite(tame.quality->error)) {
    text += fmt::format(" Without {}, the {} is {:.4g} against {:.4g}: {}.", run.rows_in_words(tame.set_aside),
                        metric, tame.quality->error, tame.quality->baseline, verdict(*tame.quality, true));
  }
  // It belongs beside the leave-one-out error, above the tables of rows.
  const auto error = std::find_if(results.findings.begin(), results.findings.end(), [](const Finding& finding) {
    return finding.text.starts_with("Leave-one-out");
  });
  const auto place = error == results.findings.end() || by_groups_ || counts ? error : error + 1;
  results.findings.insert(place, {Finding::Rank::answer, text});
}

}  // namespace ermine
