#include <algorithm>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/steps/run.hpp>

namespace ermine {

void require_consistent(const Dataset& data, const DrawRequest& request) {
  const Labels labels = request.labels;
  const auto consistent = [&](const Rows& rows) {
    const auto valid = [&](double y) {
      if (std::isnan(y)) return request.keep_unlabelled;
      return std::isfinite(y) && (labels != Labels::binary || std::abs(y) == 1) &&
             (labels != Labels::count || y >= 0);
    };
    return rows.x.rows() == std::ssize(rows.y) &&
           (rows.weights.empty() || rows.weights.size() == rows.y.size()) &&
           (rows.y.empty() || rows.x.columns() == data.train.x.columns()) &&
           std::all_of(rows.y.begin(), rows.y.end(), valid) &&
           std::all_of(rows.weights.begin(), rows.weights.end(),
                       [](double w) { return w > 0 && w < infinity; });
  };
  for (std::size_t i = 0; i < data.train.weights.size(); ++i) {
    if (data.train.weights[i] > 0) continue;
    throw InputError("", fmt::format("row {} has the weight {}", i + 1, data.train.weights[i]),
                     "Give each row a positive weight, and leave out those that should not count");
  }
  if (!data.groups.empty() &&
      std::ssize(data.groups) != std::max(data.train.x.rows(), std::ssize(data.left_out)))
    throw InputError("", "the groups do not match the rows", "Name one group for each row");
  const Index d = data.train.x.columns();
  const bool covariance_fits =
      data.covariance.empty() || (data.covariance.rows() == d && data.covariance.columns() == d);
  if (!covariance_fits)
    throw InputError("", "the covariance does not match the features", "Give a row and a column for each");
  if (!as_matrix(data.test.x).allFinite())
    throw InputError("", "a test row holds a value that is not finite", "Mend or remove it");
  if (data.train.x.rows() < 2 || data.train.x.columns() < 1 || !consistent(data.train) ||
      !consistent(data.test)) {
    throw InputError(
        "", "the rows, labels and weights do not fit together",
        "There must be two rows or more, each with a positive weight and a finite label that suits the loss");
  }
}

namespace {

/// "Used 38 of 40 rows and 4 of 5 columns: ", for rows from a file; and columns.csv.
std::string report_columns(const Dataset& data, Results& results) {
  if (data.columns.empty()) return "";
  DataTable& table = results.table("columns");
  table.columns = {{"name"}, {"role"}, {"kind"}, {"missing"}, {"reason"}};
  Index used = 0;
  for (const InputColumn& column : data.columns) {
    table.columns[0].texts.push_back(column.name);
    table.columns[1].texts.push_back(column.role);
    table.columns[2].texts.push_back(column.kind);
    table.columns[3].numbers.push_back(static_cast<double>(column.missing));
    table.columns[4].texts.push_back(column.reason);
    used += column.role == "unused" || column.role == "id" ? 0 : 1;
  }
  const Index rows = data.train.x.rows() + std::ranges::count(data.left_out, "held out");
  return fmt::format("Used {} of {} and {} of {}: ", rows, count_of(std::ssize(data.left_out), "row"), used,
                     count_of(std::ssize(data.columns), "column"));
}

}  // namespace

Run::Run(const Settings& settings, Value spec, std::shared_ptr<const Dataset> data, const DrawRequest& request)
    : settings(settings), replicate(request.replicate), spec(std::move(spec)), data(std::move(data)) {
  penalty_text = in_words(*this->spec.find("penalty"));
  if (!this->data) return;
  const std::vector<std::string>& left_out = this->data->left_out;
  input_count_ = left_out.empty() ? this->data->train.x.rows() : std::ssize(left_out);
  for (Index i = 0; i < input_count_; ++i) {
    if (left_out.empty() || left_out[i].empty()) input_rows_.push_back(i);
  }
  std::unordered_map<std::string, std::size_t> places;
  for (Index i = 0; i < std::ssize(input_rows_) && !this->data->groups.empty(); ++i) {
    const auto [place, is_new] = places.try_emplace(this->data->groups[input_rows_[i]], groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(i);
  }
}

bool Run::rows_can_be_ranked() const {
  return !leak || !leak->complete() || !(tuned || ridge_strength(*settings.penalty) == 0);
}

std::string Run::rows_in_words(const std::vector<Index>& rows) const {
  std::vector<std::string> numbers;
  for (const Index i : rows) numbers.push_back(std::to_string(input_rows_[i] + 1));
  return (rows.size() == 1 ? "row " : "rows ") + join(numbers);
}

void Run::prepare_model() {
  if (model) return;
  model = std::make_unique<Model>(view_of(data->train), settings.loss, settings.penalty, scaling_options());
  wild_rows = rows_of(model->scaling.wild());
  if (data->truth) {
    test_error = error_in_population(*model, *settings.metric, *data->truth, data->covariance);
  } else if (!data->test.y.empty()) {
    test_error = error_on_rows(*model, *settings.metric, view_of(data->test));
  }
}

Index Run::coefficient_named(const std::string& name, const std::string& asked_at) const {
  std::vector<std::string> names;
  for (const Index j : coefficient_order()) {
    if (names.emplace_back(feature_name(j)) == name) return j;
  }
  throw InputError(asked_at, "there is no coefficient " + in_quotes(name), suggest(name, names));
}

bool Run::has_no_baseline(Index j) const {
  const std::vector<FeatureOrigin>& origins = data->origins;
  if (j >= std::ssize(origins) || origins[j].kind != FeatureOrigin::Kind::level || !settings.intercept)
    return false;
  Index first = j;  // a reference level with a column of its own comes first in its category
  while (first > 0 && origins[first - 1].column == origins[j].column) --first;
  return origins[first].level == origins[first].reference;
}

std::vector<Index> Run::coefficient_order() const {
  std::vector<Index> order(settings.intercept ? 1 : 0, data->train.x.columns());
  for (Index j = 0; j < data->train.x.columns(); ++j) order.push_back(j);
  return order;
}

DataTable& Run::row_table(Results& results, const std::string& name) {
  DataTable& table = results.table(name);
  const std::vector<Column>& samples = results.table("samples").columns;
  if (table.columns.empty()) table.columns.assign(samples.begin(), samples.begin() + 3);
  return table;
}

std::string Run::feature_name(Index j) const {
  if (j == data->train.x.columns()) return "(intercept)";
  return data->feature_names.empty() ? fmt::format("x{}", j + 1) : data->feature_names[j];
}

bool Run::has_step(const std::string& name) const {
  const std::vector<Value>& steps = spec.find("steps")->items;
  return std::any_of(steps.begin(), steps.end(), [&](const Value& step) { return step.find(name) != nullptr; });
}

std::string Run::name_of(const std::string& key) const {
  const Value& plugin = *spec.find(key);
  return (plugin.is_map() ? *plugin.find("name") : plugin).show();
}

std::vector<double> Run::by_input_row(In values) const {
  std::vector<double> all(input_count_, undefined);
  for (std::size_t k = 0; k < values.size(); ++k) all[input_rows_[k]] = values[k];
  return all;
}

std::vector<std::string> Run::by_input_row(const std::vector<std::string>& values) const {
  std::vector<std::string> all(input_count_);
  for (std::size_t k = 0; k < values.size(); ++k) all[input_rows_[k]] = values[k];
  return all;
}

void Run::report_data(Results& results) const {
  if (!data) return;
  Value inputs = Value::empty(Value::Kind::map);
  for (const InputFile& file : data->files) inputs.set(file.path, "xxh64:" + file.hash);
  results.summary.set("inputs", inputs);
  Value& summary = results.summary.entry("data");
  summary.set("n", data->train.x.rows());
  summary.set("d", data->train.x.columns());
  summary.set("input_rows", input_count_);
  summary.set("test_rows", data->test.x.rows());
  std::string text =
      count_of(data->train.x.rows(), as_vector(data->train.y).hasNaN() ? "row" : "training row") + " and " +
      count_of(data->train.x.columns(), "feature");
  if (!data->test.y.empty()) text += ", with " + count_of(data->test.x.rows(), "test row");
  if (has_classes()) {
    summary.set("negative", data->classes[0]);
    summary.set("positive", data->classes[1]);
    if (!data->truth && !data->classes[0].empty())
      text += fmt::format("; {} is +1 and {} is -1", in_quotes(data->classes[1]), in_quotes(data->classes[0]));
  }
  const std::string used = report_columns(*data, results);
  results.say(used.empty() ? Finding::Rank::setting : Finding::Rank::answer, used + text + ".");
  for (const std::string& note : data->notes) results.note(note);

  std::vector<double> numbers(input_count_);
  std::iota(numbers.begin(), numbers.end(), 1);
  std::vector<std::string> status = data->left_out;
  status.resize(input_count_);
  std::replace(status.begin(), status.end(), std::string(), std::string("ok"));
  DataTable& samples = results.table("samples");
  samples.set("row", numbers);
  data->ids.empty() ? samples.set("id", numbers) : samples.set("id", data->ids);
  samples.set("status", std::move(status));
  samples.set("label", data->input_labels.empty() ? by_input_row(data->train.y) : data->input_labels);
  if (!data->truth) return;
  samples.set("true_margin", data->truth->margin);
  samples.set("sigma", data->truth->sigma);
}

DataTable Run::show_rows(Results& results, const std::vector<Index>& rows,
                         const std::vector<std::string>& columns) const {
  std::vector<std::string> names{"row", data->ids.empty() ? "" : "id", "label"};
  names.insert(names.end(), columns.begin(), columns.end());
  std::vector<Index> places;
  std::vector<std::string> classes;
  for (const Index i : rows) {
    places.push_back(input_rows_[i]);
    if (has_classes()) classes.push_back(data->classes[data->train.y[i] > 0 ? 1 : 0]);
  }
  DataTable shown = results.table("samples").excerpt(places, names);
  if (!classes.empty() && !data->truth) shown.set("label", classes);
  return shown;
}

std::string error_in_words(double error) {
  return std::isinf(error) ? "too large to compute" : fmt::format("{:.4g}", error);
}

std::vector<Index> least(const Vector& values, Index count) {
  std::vector<Index> places;
  for (Index k = 0; k < values.size(); ++k) {
    if (!std::isnan(values[k])) places.push_back(k);
  }
  const auto end = places.begin() + std::min(count, std::ssize(places));
  std::partial_sort(places.begin(), end, places.end(),
                    [&](Index a, Index b) { return std::pair(values[a], a) < std::pair(values[b], b); });
  return {places.begin(), end};
}

}  // namespace ermine
