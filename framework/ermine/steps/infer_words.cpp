#include <map>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/problem/link.hpp>
#include <ermine/steps/infer_report.hpp>

namespace ermine {
namespace {

constexpr Index intervals_shown = 12;
constexpr Index coefficients_drawn = 30;
/// The levels of a category with more than this many, such as a year or a state, are shown after all else.
constexpr Index few_levels = 5;

std::string basis_in_words(const Run& run, const InferFindings& found) {
  const Intervals& all = found.all;
  std::string rows = count_of(all.rows, found.incomplete_rows > 0 ? "complete row" : "row");
  if (all.method != "deletions") {
    return fmt::format(
        "These {:g}% intervals are {} (method '{}', on {}). They assume independent rows, continuous features "
        "and "
        "noise of one spread.",
        100 * found.level,
        all.method == "least_squares" ? "the textbook's for least squares" : "de-biased from the penalised fit",
        all.method, rows);
  }
  const bool penalised = ridge_strength(*run.settings.penalty) != 0;
  const std::string unit = all.groups > 0 ? "group" : "row";
  if (all.groups > 0) rows = fmt::format("{} ({})", count_of(all.groups, "group"), rows);
  return fmt::format(
      "These {:g}% intervals belong to the unpenalised fit{}. They come from deleting each of its {} in turn. "
      "They "
      "allow for unequal spread, and assume that the {}s are independent.",
      100 * found.level, penalised ? ", not to the penalised one above" : "", rows, unit);
}

/// Lines of coefficients.csv that have a test, the clearest first, with the levels of large categories last.
std::vector<Index> lines_by_interest(const Run& run, const Intervals& all) {
  const std::vector<FeatureOrigin>& origins = run.data->origins;
  std::map<std::string, Index> levels;
  for (const FeatureOrigin& origin : origins) {
    if (origin.kind == FeatureOrigin::Kind::level && origin.level != origin.reference) ++levels[origin.column];
  }
  const std::vector<Index> features = run.coefficient_order();
  const Vector scores = all.estimate.cwiseQuotient(all.standard_error).cwiseAbs();
  // By p-value, and by score where that has underflowed.
  std::vector<Index> lines = greatest(scores(features), std::ssize(features));
  std::stable_sort(lines.begin(), lines.end(),
                   [&](Index a, Index b) { return all.p_value[features[a]] < all.p_value[features[b]]; });
  std::erase_if(lines, [&](Index line) { return features[line] == run.data->train.x.columns(); });
  std::stable_partition(lines.begin(), lines.end(), [&](Index line) {
    return origins.empty() || levels[origins[features[line]].column] < few_levels;
  });
  return lines;
}

std::vector<Index> first_of(std::vector<Index> lines, Index count) {
  lines.resize(std::min(count, std::ssize(lines)));
  return lines;
}

void rename(DataTable& table, const std::string& from, const std::string& to) {
  for (Column& column : table.columns) {
    if (column.name == from) column.name = to;
  }
}

/// A ratio for one unit of a feature with large values is all but 1, and needs more digits than a table gives.
void show_ratios_in_full(DataTable& table) {
  constexpr double near_one = 0.005;
  constexpr int usual_digits = 4;
  constexpr int most_digits = 15;
  if (table.find("ratio_upper") == nullptr) return;
  const Eigen::ArrayXd widths = (as_vector(table.find("ratio_upper")->numbers).array() /
                                 as_vector(table.find("ratio_lower")->numbers).array())
                                    .log();
  if (!(widths < near_one).any()) return;
  for (Column& column : table.columns) {
    if (!column.name.starts_with("ratio")) continue;
    for (Index k = 0; k < widths.size(); ++k) {
      const int digits = widths[k] < near_one
                             ? usual_digits - 1 - static_cast<int>(std::log10(widths[k] + epsilon))
                             : usual_digits;
      const double ratio = column.numbers[k];
      column.texts.push_back(std::isfinite(ratio) ? fmt::format("{:.{}g}", ratio, std::min(digits, most_digits))
                                                  : "");
    }
    column.numbers.clear();
  }
}

void show_clearest(const Run& run, const InferFindings& found, const std::vector<Index>& lines, Value& summary,
                   Results& results) {
  const DataTable& table = results.table("coefficients");
  const std::vector<double>& adjusted = table.find("p_holm")->numbers;
  const Index clear =
      std::count_if(adjusted.begin(), adjusted.end(), [&](double p) { return p < 1 - found.level; });
  summary.set("significant", clear);
  if (lines.empty()) return results.say(Finding::Rank::answer, "No feature's coefficient has an interval.");
  const Intervals& all = found.all;
  std::string text = basis_in_words(run, found);
  if (all.direction && !all.tests_only) text += " They are for beta's direction, up to one common scale.";
  text += fmt::format(
      " After Holm's adjustment for the number of tests, {} of {} {} from 0 at the level {:g}{}:", clear,
      count_of(std::ssize(lines), "coefficient"), clear == 1 ? "differs" : "differ", 1 - found.level,
      std::ssize(lines) > intervals_shown ? " (coefficients.csv has them all)" : "");
  const bool comparable = all.method != "deletions" && found.references.empty();
  DataTable shown = table.excerpt(first_of(lines, intervals_shown),
                                  {"name", "reference", comparable ? "estimate" : "", "debiased", "lower",
                                   "upper", "ratio", "ratio_lower", "ratio_upper", "p_value", "p_holm"});
  show_ratios_in_full(shown);
  rename(shown, "reference", "against");
  if (all.method == "deletions") rename(shown, "debiased", "unpenalised");
  rename(shown, "ratio", link_of(*run.settings.loss) == Link::log ? "rate_ratio" : "odds_ratio");
  results.say(Finding::Rank::answer, text, shown);
}

void show_without_listed(const Run& run, const InferFindings& found, const std::vector<Index>& lines,
                         Results& results) {
  const std::string rows = run.rows_in_words(run.listed_rows);
  if (found.without_listed->method == "none")
    return results.say(Finding::Rank::answer,
                       "No intervals without " + rows + ": " + found.without_listed->refusal + ".");
  DataTable shown = results.table("coefficients")
                        .excerpt(first_of(lines, intervals_shown),
                                 {"name", "debiased", "lower", "upper", "p_value", "debiased_without",
                                  "lower_without", "upper_without", "p_value_without"});
  rename(shown, "debiased", "with");
  rename(shown, "debiased_without", "without");
  results.say(Finding::Rank::answer, fmt::format("The intervals with and without {}:", rows), shown);
  if (found.without_listed->method != found.all.method)
    results.note(
        fmt::format("the intervals without {} are by the method '{}'", rows, found.without_listed->method));
}

void note_withheld(const Run& run, const Intervals& all, Results& results) {
  const std::string unit = all.groups > 0 ? "group" : "row";
  const std::initializer_list<std::pair<Withheld, std::string>> reasons{
      {Withheld::undetermined,
       "the unpenalised fit has no finite estimate, or the columns are combinations of each other"},
      {Withheld::rests_on_one, "the deletion of a single " + unit + " leaves no finite and unique estimate"},
      {Withheld::no_residuals, "the rows behind the estimate are fitted exactly"},
      {Withheld::few_rows, "the feature's variance comes from fewer than about 15 rows, as with a rare dummy"},
      {Withheld::unequal_spread, "the errors have unequal spread, and are larger where the feature is"}};
  for (const auto& [reason, words] : reasons) {
    std::vector<std::string> names;
    for (const Index j : run.coefficient_order()) {
      if (all.withheld[j] == reason) names.push_back(run.feature_name(j));
    }
    if (!names.empty()) results.note(fmt::format("no interval where {}: {}", words, join(names)));
  }
}

void note_incomplete_rows(const Run& run, Index count, Results& results) {
  constexpr std::size_t columns_named = 4;
  std::vector<InputColumn> columns = run.data->columns;
  std::erase_if(columns,
                [](const InputColumn& column) { return column.role != "feature" || column.missing == 0; });
  std::stable_sort(columns.begin(), columns.end(),
                   [](const InputColumn& a, const InputColumn& b) { return a.missing > b.missing; });
  std::vector<std::string> gaps;
  for (const InputColumn& column : columns)
    gaps.push_back(fmt::format("{} ({})", in_quotes(column.name), column.missing));
  results.note(fmt::format(
      "intervals leave out the {} with missing cells, since filled-in values would bias them. To keep more, "
      "use "
      "--drop on a column with many gaps, or --not-missing where a gap is really a level. The gaps are in {}",
      count_of(count, "row"), join(gaps, columns_named)));
}

void note_limits(const InferFindings& found, Results& results) {
  const Intervals& all = found.all;
  if (all.copies > 0) {
    results.note(fmt::format("for the intervals, {} that copy others are deleted together with them",
                             count_of(all.copies, "row")));
  }
  if (all.approximated > 0) {
    results.note(fmt::format("for the intervals, {} got one step only, which is good to about three digits",
                             count_of(all.approximated, "deletion")));
  }
  if (all.method == "nodewise")
    results.note("nodewise intervals are rough, and cover less often than their level: see docs/intervals.md");
  if (all.tests_only) {
    results.note(
        "some features have very heavy tails (kurtosis above 30), where intervals for a direction do not hold: "
        "there "
        "are tests only. Transforming such features, as by a logarithm, helps");
  }
}

/// `lines` are those of coefficients.csv. Standardised features share an axis in their own standard units.
void draw_intervals(const Run& run, const InferFindings& found, const std::vector<Index>& lines,
                    Results& results) {
  constexpr int grey = 7;
  DataTable shown =
      results.table("coefficients").excerpt(lines, {"name", "estimate", "debiased", "lower", "upper"});
  if (shown.find("lower") == nullptr) return;
  const std::vector<Index> features = run.coefficient_order();
  for (Column& column : shown.columns) {
    for (std::size_t k = 0; k < column.numbers.size(); ++k)
      column.numbers[k] *= run.model->scaling.scale()[features[lines[k]]];
  }
  std::vector<double> places(shown.rows());
  std::iota(places.begin(), places.end(), 0);
  Figure forest{"intervals",
                fmt::format("{:g}% intervals of {}.", 100 * found.level, count_of(shown.rows(), "coefficient")),
                run.settings.standardize ? "coefficient of the standardised feature" : "coefficient", ""};
  forest.series = {
      {Series::Style::guide, "", grey, {0, 0}, {-0.5, places.back() + 0.5}},
      {Series::Style::intervals, found.all.method == "deletions" ? "unpenalised" : "de-biased", 0,
       shown.find("debiased")->numbers, places, shown.find("lower")->numbers, shown.find("upper")->numbers}};
  // Under a penalty a level's own coefficient is not measured against its reference, so the two would not
  // compare.
  if (found.references.empty() && ridge_strength(*run.settings.penalty) != 0)
    forest.series.push_back({Series::Style::points, "penalised", 1, shown.find("estimate")->numbers, places});
  forest.y_names = shown.find("name")->texts;
  results.figures.push_back(std::move(forest));
}

}  // namespace

void describe_intervals(const Run& run, const InferFindings& found, Value& summary, Results& results) {
  if (found.incomplete_rows > 0) note_incomplete_rows(run, found.incomplete_rows, results);
  if (found.all.method == "none") {
    summary.set("refusal", found.all.refusal);
    return results.say(Finding::Rank::answer, "No intervals: " + found.all.refusal + ".");
  }
  const std::vector<Index> lines = lines_by_interest(run, found.all);
  show_clearest(run, found, lines, summary, results);
  if (!found.like_groups.empty()) {
    std::vector<std::string> names;
    for (const Index j : found.like_groups) names.push_back(in_quotes(run.feature_name(j)));
    results.say(
        Finding::Rank::answer,
        fmt::format("But rows with the same value of {} have like errors. If such a column names groups, "
                    "the intervals above are too narrow: give it to --group.",
                    join(names)));
  }
  if (found.without_listed && !lines.empty()) show_without_listed(run, found, lines, results);
  note_withheld(run, found.all, results);
  note_limits(found, results);
  draw_intervals(run, found, first_of(lines, coefficients_drawn), results);
}

}  // namespace ermine
