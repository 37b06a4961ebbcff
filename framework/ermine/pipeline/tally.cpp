#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/base/vector_math.hpp>
#include <ermine/pipeline/tally.hpp>

namespace ermine {
namespace {

/// About a screenful.
constexpr Index most_settings_shown = 24;

/// A column of numbers if every value is one, and else of text.
void set_values(DataTable& table, const std::string& name, const std::vector<Value>& values) {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  for (const Value& value : values) {
    texts.push_back(value.show());
    const bool numeric = value.kind == Value::Kind::number || value.kind == Value::Kind::word;
    if (const auto number = numeric ? parse_number(texts.back()) : std::nullopt; number || value.is_null()) {
      numbers.push_back(number.value_or(undefined));
    }
  }
  numbers.size() == texts.size() ? table.set(name, numbers) : table.set(name, texts);
}

void set_swept(DataTable& table, const Sweep& sweep, Index copies) {
  const std::vector<std::string> paths = sweep.paths();
  for (std::size_t k = 0; k < paths.size(); ++k) {
    std::vector<Value> values;
    for (Index setting = 0; setting < sweep.size(); ++setting)
      values.insert(values.end(), copies, sweep.values(setting)[k]);
    set_values(table, paths[k], values);
  }
}

void fill_results(const Tally& tally, DataTable& table) {
  std::vector<double> numbers;
  std::vector<double> replicates;
  std::vector<std::string> status;
  for (const Cell& cell : tally.cells) {
    replicates.push_back(static_cast<double>(std::ssize(numbers) % tally.replicates + 1));
    numbers.push_back(static_cast<double>(numbers.size() + 1));
    status.push_back(cell.status);
  }
  table.set("cell", numbers);
  set_swept(table, tally.sweep, tally.replicates);
  table.set("replicate", replicates);
  table.set("status", status);
  for (const std::string& name : tally.result_names()) {
    if (table.find(name) != nullptr) continue;  // a step's option that is also swept
    std::vector<Value> values;
    for (const Cell& cell : tally.cells)
      values.push_back(cell.values.find(name) != nullptr ? *cell.values.find(name) : Value());
    set_values(table, name, values);
  }
}

void fill_means(const Tally& tally, const DataTable& results, DataTable& table) {
  const Index settings = tally.sweep.size();
  set_swept(table, tally.sweep, 1);
  table.set("replicates", std::vector<double>(settings, static_cast<double>(tally.replicates)));
  std::vector<std::string> status;
  for (Index setting = 0; setting < settings; ++setting) {
    const auto own = tally.of(setting);
    const auto failed = std::count_if(own.begin(), own.end(), [](const Cell& cell) { return !cell.ok(); });
    status.push_back(failed == 0 ? "ok" : fmt::format("{} of {} failed", failed, tally.replicates));
  }
  table.set("status", status);
  for (const std::string& name : tally.result_names()) {
    if (!results.find(name)->texts.empty() || table.find(name) != nullptr) continue;
    std::vector<double> means;
    std::vector<double> errors;
    for (Index setting = 0; setting < settings; ++setting) {
      const Tally::Mean mean = tally.mean(setting, name);
      means.push_back(mean.value);
      errors.push_back(mean.standard_error);
    }
    table.set(name, means);
    table.set(name + "_se", errors);
  }
}

/// Distances between each law and the values of all replicates together.
void add_pooled(const Tally& tally, DataTable& means, std::vector<std::string>& headlines) {
  std::vector<Column> columns;
  for (Index setting = 0; setting < tally.sweep.size(); ++setting) {
    for (const Comparison& one : tally.pooled(setting)) {
      if (!one.has_both()) continue;
      const Distances apart = distances(one.law, one.sorted);
      const auto count = static_cast<double>(one.sorted.size());
      const double mean = std::accumulate(one.sorted.begin(), one.sorted.end(), 0.0) / count;
      double variance = 0;
      for (const double value : one.sorted) variance += square(value - mean) / count;
      for (const auto& [kind, distance] : {std::pair{"kolmogorov", apart.kolmogorov},
                                           {"wasserstein", apart.wasserstein},
                                           {"mean", mean},
                                           {"sd", std::sqrt(variance)}}) {
        const std::string name = fmt::format("pooled.{}_{}", one.quantity, kind);
        auto column =
            std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.name == name; });
        if (column == columns.end())
          column = columns.insert(column, {name, std::vector<double>(tally.sweep.size(), undefined)});
        column->numbers[setting] = distance;
      }
    }
  }
  if (!columns.empty()) headlines.push_back(columns[0].name);
  means.columns.insert(means.columns.end(), columns.begin(), columns.end());
}

/// One setting reads better down the page, and many across it.
DataTable headline_table(const Tally& tally, const DataTable& means,
                         const std::vector<std::string>& headlines) {
  if (tally.sweep.size() > 1) {
    std::vector<Index> rows = index_range(std::min(tally.sweep.size(), most_settings_shown));
    std::vector<std::string> names = tally.sweep.paths();
    names.insert(names.end(), headlines.begin(), headlines.end());
    return means.excerpt(rows, names);
  }
  DataTable table{"", {{"result"}, {"mean"}, {"standard error"}}};
  for (const std::string& name : headlines) {
    if (means.find(name) == nullptr) continue;
    table.columns[0].texts.push_back(name);
    table.columns[1].numbers.push_back(means.find(name)->numbers[0]);
    table.columns[2].numbers.push_back(
        means.find(name + "_se") != nullptr ? means.find(name + "_se")->numbers[0] : undefined);
  }
  return table;
}

}  // namespace

std::string Tally::describe(Index setting, const std::vector<std::string>& except) const {
  const std::vector<std::string> paths = sweep.paths();
  const std::vector<Value> values = sweep.values(setting);
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    if (std::find(except.begin(), except.end(), paths[k]) != except.end()) continue;
    const std::string value =
        values[k].kind == Value::Kind::number ? fmt::format("{:.4g}", values[k].number) : in_words(values[k]);
    parts.push_back(parse_number(value) ? last_part(paths[k]) + " " + value : value);
  }
  return join(parts);
}

std::vector<std::string> Tally::result_names() const {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const Cell& cell : cells) {
    for (const Value& value : cell.values.items) {
      if (seen.insert(value.key).second) names.push_back(value.key);
    }
  }
  return names;
}

Tally::Mean Tally::mean(Index setting, const std::string& name) const {
  std::vector<double> values;
  for (const Cell& cell : of(setting)) values.push_back(cell.ok() ? cell.number(name) : undefined);
  const auto count = static_cast<double>(replicates);
  double mean = values[0];
  for (const double value : values) mean += (value - values[0]) / count;
  double squares = 0;
  for (const double value : values) squares += square(value - mean);
  const double sd = replicates > 1 ? std::sqrt(squares / (count - 1)) : undefined;
  return {mean, sd, sd / std::sqrt(count)};
}

std::vector<Comparison> Tally::pooled(Index setting) const {
  const auto own = of(setting);
  if (!std::all_of(own.begin(), own.end(), [](const Cell& cell) { return cell.ok(); })) return {};
  std::vector<Comparison> all = own[0].comparisons;
  for (Comparison& pool : all) {
    for (const Cell& cell : own.subspan(1)) {
      for (const Comparison& more : cell.comparisons) {
        if (more.quantity == pool.quantity)
          pool.sorted.insert(pool.sorted.end(), more.sorted.begin(), more.sorted.end());
      }
    }
    std::sort(pool.sorted.begin(), pool.sorted.end());
    pool.setting = describe(setting);
  }
  return all;
}

void Tally::report(Results& results) const {
  fill_results(*this, results.table("results"));
  fill_means(*this, results.table("results"), results.table("means"));
  Value inputs = Value::empty(Value::Kind::map);
  Index failed = 0;
  for (Index k = 0; const Cell& cell : cells) {
    ++k;
    for (const Value& file : cell.inputs.items) inputs.set(file.key, file);
    for (const std::string& note : cell.notes) {
      constexpr int most_notes = 20;  // a large sweep could otherwise bring a note from every cell
      if (results.notes.size() < most_notes) results.note(note);
    }
    if (cell.ok() && results.headlines.empty()) results.headlines = cell.headlines;
    if (!cell.ok() && failed++ == 0) results.failure = fmt::format("cell {}: {}", k, cell.status);
  }
  std::vector<std::string> shown = results.headlines;
  add_pooled(*this, results.table("means"), shown);
  results.summary.set("inputs", inputs);
  results.summary.set("settings", sweep.size());
  results.summary.set("replicates", replicates);
  results.summary.set("failed_cells", failed);
  if (failed > 0) {
    results.failure = fmt::format("{} of {} failed, and their settings have no means. The first is {}", failed,
                                  count_of(std::ssize(cells), "cell"), results.failure);
    results.say(Finding::Rank::answer, results.failure);
  }
  results.say(
      Finding::Rank::answer,
      fmt::format("{}{}{}:", count_of(sweep.size(), "setting"),
                  replicates > 1 ? fmt::format(", averaged over {} replicates", replicates) : "",
                  sweep.size() > most_settings_shown ? "; means.csv has all, and these are the first" : ""),
      headline_table(*this, results.table("means"), shown));
}

}  // namespace ermine
