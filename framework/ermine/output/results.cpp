#include <algorithm>

#include <ermine/base/text.hpp>
#include <ermine/output/results.hpp>

namespace ermine {

DataTable& Results::table(const std::string& name) {
  for (DataTable& known : tables) {
    if (known.name == name) return known;
  }
  return tables.emplace_back(DataTable{name});
}

void Results::add_curve(Value& step_summary, const Curve& curve, In x, In y) {
  Value& values = step_summary.entry(curve.result.substr(curve.result.find('.') + 1));
  for (std::size_t k = 0; k < x.size(); ++k) values.set(number_text(x[k]), y[k]);
  curves.push_back(curve);
  draw_curve(curve, {Series::Style::line, curve.label, 0, {x.begin(), x.end()}, {y.begin(), y.end()}});
}

void Results::draw_curve(const Curve& curve, Series series) {
  auto figure = std::find_if(figures.begin(), figures.end(),
                             [&](const Figure& known) { return known.name == curve.figure; });
  if (figure == figures.end()) {
    const std::string band = series.style == Series::Style::band ? ", with bands of two standard errors." : ".";
    figure =
        figures.insert(figure, {curve.figure, "The " + curve.y_label + " against the " + curve.x_label + band,
                                curve.x_label, curve.y_label});
  }
  // Settings that share a baseline draw it once.
  const auto twin = std::find_if(figure->series.begin(), figure->series.end(),
                                 [&](const Series& other) { return other.y == series.y; });
  if (twin != figure->series.end() && curve.baseline) {
    twin->label = curve.label;
    return;
  }
  series.colour = static_cast<int>(figure->series.size());
  figure->series.push_back(std::move(series));
}

Comparison& Results::comparison(const std::string& quantity) {
  for (Comparison& known : comparisons) {
    if (known.quantity == quantity) return known;
  }
  return comparisons.emplace_back(Comparison{quantity});
}

void add_comparison_figures(const std::vector<Comparison>& comparisons, Results& results) {
  std::vector<std::string> drawn;
  for (const Comparison& first : comparisons) {
    if (std::find(drawn.begin(), drawn.end(), first.quantity) != drawn.end()) continue;
    drawn.push_back(first.quantity);
    std::vector<Comparison> alike;
    std::copy_if(comparisons.begin(), comparisons.end(), std::back_inserter(alike), [&](const Comparison& one) {
      return one.quantity == first.quantity && !(one.sorted.empty() && one.law.empty());
    });
    if (!alike.empty()) results.figures.push_back(histogram_figure(first.quantity, alike));
    std::erase_if(alike, [](const Comparison& one) { return !one.has_both(); });
    if (!alike.empty()) results.figures.push_back(qq_figure(first.quantity + "_qq", alike));
  }
}

void Results::note(const std::string& text) {
  if (std::find(notes.begin(), notes.end(), text) == notes.end()) notes.push_back(text);
}

std::string to_text(const Results& results) {
  constexpr std::size_t longest_line = 2000;  // so that a user's very long names cannot flood the terminal
  std::string text;
  for (const Finding& finding : results.findings) {
    const bool with_table = finding.table.rows() > 0;
    if (with_table && !text.empty() && !text.ends_with("\n\n")) text += '\n';
    text += printable(finding.text, longest_line) + '\n';
    if (with_table) text += to_text(finding.table) + '\n';
  }
  for (const std::string& note : results.notes) text += "note: " + printable(note, longest_line) + '\n';
  return text;
}

}  // namespace ermine
