#include <fmt/format.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/steps/theory_margins.hpp>

namespace ermine {

void add_law_rows(Results& results, const std::string& quantity, const TabulatedLaw& law, double margin,
                  double true_margin) {
  std::vector<Column>& columns = results.table("laws").columns;
  if (columns.empty()) columns = {{"quantity"}, {"margin"}, {"true_margin"}, {"x"}, {"density"}, {"cdf"}};
  for (Index k = 0; k < std::ssize(law.x); ++k) {
    columns[0].texts.push_back(quantity);
    for (Index j = 1; const double number : {margin, true_margin, law.x[k], law.density(k), law.cdf[k]}) {
      columns[j++].numbers.push_back(number);
    }
  }
}

MarginTheory::MarginTheory(Params& options)
    : margins_(options.reals("margins", {}, any_number, "leave-one-out predictions to condition on")),
      true_margins_(options.reals("true_margins", {}, any_number, "true margins to condition on as well")) {
  if (margins_.empty() && !true_margins_.empty())
    options.refuse("true_margins", "'true_margins' needs 'margins'", "Add them");
}

void MarginTheory::compute(const Limit& limit, bool with_laws) {
  for (const double omega : margins_) {
    conditioned_.push_back({{omega}});
    for (const double tau : true_margins_) conditioned_.push_back({{omega, tau}});
  }
  parallel_for(std::ssize(conditioned_), [&](Index k) {
    conditioned_[k].means = means_given(limit, conditioned_[k].given);
    if (with_laws && limit.map.variance >= 0) conditioned_[k].laws = laws_given(limit, conditioned_[k].given);
  });
  if (with_laws && !margins_.empty()) compute_maps(limit);
}

void MarginTheory::compute_maps(const Limit& limit) {
  constexpr Index points = 60;  // along each axis: enough for a smooth picture, and each costs a quadrature
  const double length = std::hypot(limit.point.m, limit.point.s);
  constexpr int deviations_shown = 3;  // few rows have margins beyond
  const double reach = deviations_shown * std::sqrt(limit.setting.population.scale.mean_square);
  const auto place = [&](Index k) { return reach * (2 * static_cast<double>(k) / (points - 1) - 1); };
  Series curve{Series::Style::line, "", 0, std::vector<double>(points), std::vector<double>(points)};
  const std::vector<double> grid(points * points);
  Series influence{Series::Style::heat, "", 0, grid, grid, {}, {}, grid};
  Series dfbeta = influence;
  parallel_for(points, [&](Index row) {
    curve.x[row] = length * place(row);
    curve.y[row] = means_given(limit, {curve.x[row]}).influence;
    for (Index column = 0; column < points; ++column) {
      const Index k = row * points + column;
      const ConditionalMeans means = means_given(limit, {length * place(column), place(row)});
      influence.x[k] = dfbeta.x[k] = length * place(column);
      influence.y[k] = dfbeta.y[k] = place(row);
      influence.value[k] = means.influence;
      dfbeta.value[k] = means.dfbeta;
    }
  });
  figures_.push_back({"influence_by_margin",
                      "The mean influence of a row, given its margin.",
                      "margin x.w(i)",
                      "mean influence",
                      {curve}});
  for (const auto& [quantity, series] :
       {std::pair{std::string("influence"), &influence}, {"dfbeta", &dfbeta}}) {
    figures_.push_back({quantity + "_map",
                        "The mean " + quantity + " of a row, given both its margins.",
                        "margin x.w(i)",
                        "true margin x.beta",
                        {*series}});
    figures_.back().value_label = "mean " + quantity;
  }
}

void MarginTheory::report(Value& summary, Results& results) const {
  std::vector<Comparison> curves;
  double accuracy = undefined;
  for (const auto& [given, means, laws] : conditioned_) {
    const std::string key = number_text(given.omega) + (given.tau ? "/" + number_text(*given.tau) : "");
    const std::string condition = given.tau ? "_mean_given_both_margins" : "_mean_given_margin";
    summary.entry("influence" + condition).set(key, means.influence);
    summary.entry("dfbeta" + condition).set(key, means.dfbeta);
    if (laws.influence.empty()) continue;
    accuracy = std::fmax(accuracy, laws.influence.accuracy);
    add_law_rows(results, "influence", laws.influence, given.omega, given.tau.value_or(undefined));
    add_law_rows(results, "dfbeta", laws.dfbeta, given.omega, given.tau.value_or(undefined));
    summary.entry("conditional_dfbeta_law_accuracy").set(key, laws.dfbeta.accuracy);
    if (!given.tau) curves.push_back({"influence", {}, laws.influence, "theory", "margin " + key});
  }
  if (!curves.empty()) {
    summary.set("conditional_law_accuracy", accuracy);
    results.figures.push_back(histogram_figure("influence_given_margin", curves));
    results.figures.back().caption = "The law of a row's influence, given its margin.";
  }
  results.figures.insert(results.figures.end(), figures_.begin(), figures_.end());
}

}  // namespace ermine
