#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/pipeline/figure_request.hpp>

namespace ermine {
namespace {

bool spans_decades(const std::vector<double>& values) {
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  constexpr int least_ratio = 30;  // about a decade and a half; less reads well on a linear axis
  return *low > 0 && *high >= least_ratio * *low;
}

/// The swept paths that change whenever `x` does, as paired ones do: they tell no curves apart.
std::vector<std::string> tied_to(const std::string& x, const Tally& tally, const DataTable& means) {
  std::vector<std::string> tied;
  for (const std::string& path : tally.sweep.paths()) {
    std::map<std::string, std::string> seen;
    bool follows = true;
    for (Index row = 0; row < means.rows(); ++row) {
      const std::string own = means.find(path)->brief(row);
      follows = follows && seen.try_emplace(means.find(x)->brief(row), own).first->second == own;
    }
    if (follows) tied.push_back(path);
  }
  return tied;
}

void draw_mean_curves(const Tally& tally, Index setting, Results& results) {
  const Cell& first = tally.of(setting)[0];
  const std::string name = tally.describe(setting);
  for (const Curve& curve : first.curves) {
    Series series{tally.replicates > 1 ? Series::Style::band : Series::Style::line,
                  name + (name.empty() || curve.label.empty() ? "" : ", ") + curve.label};
    for (const Value& value : first.values.items) {
      if (!value.key.starts_with(curve.result + ".")) continue;
      const Tally::Mean mean = tally.mean(setting, value.key);
      series.x.push_back(parse_number(value.key.substr(curve.result.size() + 1)).value());
      series.y.push_back(mean.value);
      series.low.push_back(mean.value - 2 * mean.standard_error);
      series.high.push_back(mean.value + 2 * mean.standard_error);
    }
    results.draw_curve(curve, std::move(series));
  }
}

}  // namespace

FigureRequest::FigureRequest(const Value& given, const std::optional<std::vector<std::string>>& swept,
                             Index number)
    : where_(given.origin.where) {
  Params params(given, "the figure");
  params.read_all([&] {
    kind_ = params.choice("name", swept ? "curves" : "scatter", {"curves", "heat_map", "scatter"}, "its kind");
    file_ = params.text("file", fmt::format("{}_{}", kind_, number), "the name of its files");
    caption_ = params.text("caption", "", "for the report");
    x_ = params.text("x", required, "a swept setting, or for scatter a column");
    y_ = params.texts("y", "results, a second swept setting, or for scatter a column");
    if (kind_ == "heat_map") value_ = params.text("value", required, "the result that gives the colour");
    if (kind_ == "scatter")
      table_ = params.text("table", swept ? "results" : "samples", "the table with those columns");
    if (kind_ == "curves")
      bars_are_sd_ = params.choice("bars", "se", {"se", "sd"}, "what error bars span") == "sd";
    y_label_ = params.text("y_label", "", "of the y axis");
    log_x_ = params.flag("log_x", false, "a logarithmic x axis");
    log_y_ = params.flag("log_y", false, "a logarithmic y axis");
  });
  if (y_.empty()) params.refuse("", "the figure needs 'y'", "Add it");
  if (file_.empty() || file_[0] == '-' ||
      lower_case(file_).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
    params.refuse("file", in_quotes(file_) + " is no plain file name", "Use letters, digits, _ and -");
  }
  if (kind_ == "scatter") return;
  const std::vector<std::string> paths = swept.value_or(std::vector<std::string>());
  for (const std::string& axis : {x_, kind_ == "heat_map" ? y_[0] : x_}) {
    if (std::find(paths.begin(), paths.end(), axis) == paths.end())
      params.refuse("x", in_quotes(axis) + " is not swept", suggest(axis, paths));
  }
}

const std::vector<double>& FigureRequest::numbers(const DataTable& table, const std::string& column) const {
  if (table.find(column) != nullptr && table.find(column)->texts.empty()) return table.find(column)->numbers;
  std::vector<std::string> known;
  for (const Column& other : table.columns) {
    if (other.texts.empty()) known.push_back(other.name);
  }
  throw InputError(where_,
                   fmt::format("the figure is not drawn, as {}.csv has no column of numbers {}", table.name,
                               in_quotes(column)),
                   suggest(column, known));
}

Figure FigureRequest::curves(const Tally& tally, const DataTable& means) const {
  const std::vector<double>& x = numbers(means, x_);
  const std::vector<std::string> tied = tied_to(x_, tally, means);
  std::vector<std::pair<std::string, std::vector<Index>>> groups;
  for (const Index setting : ascending_order(x)) {
    const std::string name = tally.describe(setting, tied);
    auto group =
        std::find_if(groups.begin(), groups.end(), [&](const auto& known) { return known.first == name; });
    (group != groups.end() ? *group : groups.emplace_back(name, std::vector<Index>()))
        .second.push_back(setting);
  }
  const auto is_theory = [](const std::string& name) {
    return name.starts_with("theory.") && !name.starts_with("theory.simulated");
  };
  // A pair of theory and simulation shares a colour and one entry in the legend.
  const bool pair = y_.size() == 2 && is_theory(y_[0]) != is_theory(y_[1]);
  Figure figure{"", "", last_part(x_), last_part(y_[0])};
  for (int colour = 0; const auto& [group, settings] : groups) {
    for (const std::string& name : y_) {
      const std::vector<double>& y = numbers(means, name);
      std::string label = y_.size() > 1 && (!pair || group.empty()) ? name : "";
      if (!pair || is_theory(name)) label += (label.empty() || group.empty() ? "" : ", ") + group;
      Series& series = figure.series.emplace_back(
          Series{is_theory(name) ? Series::Style::line : Series::Style::points, label, colour});
      for (const Index setting : settings) {
        const Tally::Mean mean = tally.mean(setting, name);
        const double spread = bars_are_sd_ ? mean.sd : mean.standard_error;
        const double bar = is_theory(name) ? undefined : spread;
        series.x.push_back(x[setting]);
        series.y.push_back(y[setting]);
        series.low.push_back(y[setting] - bar);
        series.high.push_back(y[setting] + bar);
      }
      colour += pair ? 0 : 1;
      // Settings that differ only in the theory share their simulation.
      const auto twin = std::find_if(figure.series.begin(), figure.series.end() - 1,
                                     [&](const Series& other) { return other.y == series.y; });
      if (pair && !is_theory(name) && twin != figure.series.end() - 1) {
        twin->label = "simulation";
        constexpr int shared_colour = 6;  // a place in the palette of output/gnuplot.cpp
        twin->colour = shared_colour;
        figure.series.pop_back();
      }
    }
    colour += pair ? 1 : 0;
  }
  const char* bars = bars_are_sd_ ? "; bars span one standard deviation." : "; bars span one standard error.";
  figure.caption = join(y_) + " against " + x_ + (pair ? ": lines are theory and points are simulation" : "") +
                   (tally.replicates > 1 ? bars : ".");
  return figure;
}

Figure FigureRequest::heat_map(const DataTable& means) const {
  const std::vector<double>& x = numbers(means, x_);
  const std::vector<double>& y = numbers(means, y_[0]);
  std::map<std::pair<double, double>, double> grid;
  for (Index row = 0; row < means.rows(); ++row) {
    if (!grid.emplace(std::pair(y[row], x[row]), numbers(means, value_)[row]).second) {
      throw InputError(where_, "the heat map is not drawn, as several settings share a place in it",
                       "Sweep only its two axes");
    }
  }
  Figure figure{"",
                fmt::format("{} over {} and {}.", value_, x_, y_[0]),
                last_part(x_),
                last_part(y_[0]),
                {{Series::Style::heat}}};
  figure.value_label = value_;
  for (const auto& [place, value] : grid) {
    figure.series[0].x.push_back(place.second);
    figure.series[0].y.push_back(place.first);
    figure.series[0].value.push_back(value);
  }
  return figure;
}

Figure FigureRequest::scatter(const DataTable& table) const {
  Figure figure{"", join(y_) + " against " + x_ + ".", x_, y_[0]};
  for (int colour = 0; const std::string& name : y_) {
    figure.series.push_back(
        {Series::Style::cloud, y_.size() > 1 ? name : "", colour++, numbers(table, x_), numbers(table, name)});
  }
  return figure;
}

void FigureRequest::add(Results& results, const std::function<Figure()>& make) const {
  try {
    Figure figure = make();
    figure.name = file_;
    figure.log_x = log_x_;
    figure.log_y = log_y_;
    if (!caption_.empty()) figure.caption = caption_;
    if (!y_label_.empty()) figure.y_label = y_label_;
    std::erase_if(results.figures, [&](const Figure& other) { return other.name == file_; });
    results.figures.push_back(std::move(figure));
  } catch (const InputError& error) {
    results.note(error.what());
  }
}

void FigureRequest::draw(const Tally& tally, Results& results) const {
  if (kind_ == "scatter") return draw(results);
  add(results, [&] {
    return kind_ == "curves" ? curves(tally, results.table("means")) : heat_map(results.table("means"));
  });
}

void FigureRequest::draw(Results& results) const {
  const auto table = std::find_if(results.tables.begin(), results.tables.end(),
                                  [&](const DataTable& t) { return t.name == table_; });
  add(results, [&] { return scatter(table != results.tables.end() ? *table : DataTable{table_}); });
}

void add_study_figures(const Tally& tally, Results& results, bool with_curves) {
  constexpr Index most_overlaid = 8;  // more settings in one figure could not be told apart
  std::vector<Comparison> all;
  for (Index setting = 0; setting < tally.sweep.size() && tally.sweep.size() <= most_overlaid; ++setting) {
    for (Comparison& one : tally.pooled(setting)) all.push_back(std::move(one));
    draw_mean_curves(tally, setting, results);
  }
  add_comparison_figures(all, results);

  const DataTable& means = results.table("means");
  const std::vector<std::string> paths = tally.sweep.paths();
  const auto x = std::find_if(paths.begin(), paths.end(),
                              [&](const std::string& path) { return means.find(path)->texts.empty(); });
  if (!with_curves || x == paths.end() || tally.sweep.size() < 2) return;
  std::map<std::string, std::vector<std::string>> by_quantity;
  for (const std::string& name : results.headlines) by_quantity[last_part(name)].push_back(name);
  for (const auto& [quantity, names] : by_quantity) {
    Value request;
    request.set("file", quantity);
    request.set("x", *x);
    request.set("y", names);
    request.set("log_x", spans_decades(means.find(*x)->numbers));
    FigureRequest(request, paths, 0).draw(tally, results);
  }
}

}  // namespace ermine
