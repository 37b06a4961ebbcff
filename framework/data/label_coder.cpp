#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/label_coder.hpp>

namespace ermine {
namespace {

/// One spelling for "Yes" and "yes", and for 1 and 1.0.
std::string class_key(const std::string& text) {
  const auto number = parse_number(text);
  return number ? number_text(*number) : lower_case(text);
}

/// Numbers in numerical order, then words in alphabetical order.
bool sorts_before(const std::string& a, const std::string& b) {
  return std::pair(parse_number(a).value_or(infinity), class_key(a)) <
         std::pair(parse_number(b).value_or(infinity), class_key(b));
}

bool listed(const std::vector<std::string>& keys, const std::string& key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

/// Each distinct value in its first spelling, in order.
std::vector<std::string> distinct_labels(const Table& table, const std::vector<double>& cells) {
  std::map<std::string, std::string> spelling;
  for (Index i = 0; i < table.rows; ++i) {
    const std::string text = table.text(i, cells[i]);
    if (!text.empty()) spelling.try_emplace(class_key(text), text);
  }
  std::vector<std::string> values;
  values.reserve(spelling.size());
  for (const auto& [key, text] : spelling) values.push_back(text);
  std::sort(values.begin(), values.end(), sorts_before);
  return values;
}

}  // namespace

LabelCoder::LabelCoder(const LabelledTable& train, const DrawRequest& request,
                       std::vector<std::string> positive)
    : wanted_(request.labels) {
  const Table& table = *train.labels;
  const std::vector<double> cells = table.column(train.label_column);
  const Index texts = std::count_if(cells.begin(), cells.end(), is_text);
  const Index missing = std::count_if(cells.begin(), cells.end(), is_missing);
  const bool mostly_text = 2 * texts > table.rows - missing;
  std::set<double> numbers;
  for (auto cell = cells.begin(); cell != cells.end() && numbers.size() < 3; ++cell) {
    if (!std::isnan(*cell)) numbers.insert(*cell);
  }
  // While labels are still arriving, the first two of a quantity are no classes.
  const bool whole =
      std::all_of(numbers.begin(), numbers.end(), [](double number) { return number == std::round(number); });
  const bool two_values =
      request.two_values_are_classes && numbers.size() < 3 && texts == 0 && (whole || !request.keep_unlabelled);
  if (positive.empty() && wanted_ != Labels::binary && !mostly_text && !two_values) return;

  const std::vector<std::string> values = distinct_labels(table, cells);
  const std::string where =
      fmt::format("{}, column {}", table.path, in_quotes(table.names[train.label_column]));
  if (wanted_ == Labels::count) {
    throw InputError(where, "the loss needs counts, and these labels are classes",
                     "Use a loss for two classes");
  }
  if (positive.empty() && values.size() > 2) {
    throw InputError(
        where,
        fmt::format("two classes are needed, and the labels take {} values: {}", values.size(), join(values)),
        "List those of the positive class with 'positive'; or, for a quantity, use a regression loss on plain "
        "numbers");
  }
  const bool named = !positive.empty();
  if (!named && !values.empty()) positive = {values.back()};
  std::transform(positive.begin(), positive.end(), std::back_inserter(positive_keys_), class_key);
  std::vector<std::string> sides[2];
  for (const std::string& value : values) {
    sides[listed(positive_keys_, class_key(value)) ? 1 : 0].push_back(value);
    known_keys_.push_back(class_key(value));
  }
  for (const std::string& value : positive) {
    if (!listed(known_keys_, class_key(value)) && !(request.keep_unlabelled && values.size() < 2)) {
      throw InputError(where, "no label is " + in_quotes(value) + ", which 'positive' names",
                       suggest(value, values));
    }
  }
  if (named && values.size() > 2) known_keys_.clear();
  classes_ = {join(sides[0]), join(sides[1])};
}

std::vector<double> LabelCoder::encode(const LabelledTable& labelled) const {
  const Table& table = *labelled.labels;
  std::vector<double> labels = table.column(labelled.label_column);
  for (Index i = 0; i < table.rows; ++i) {
    const double cell = labels[i];
    if (is_missing(cell)) continue;
    const auto refuse = [&](const std::string& what, const std::string& remedy) {
      const std::string text = std::isinf(cell) ? "inf" : table.text(i, cell);
      throw InputError(table.where(i, labelled.label_column), "the label " + in_quotes(text) + " " + what,
                       remedy);
    };
    if (classes_.empty()) {
      if (!std::isfinite(cell)) refuse("is not a number", "Mend it, or leave the cell empty");
      if (wanted_ == Labels::count && cell < 0) refuse("is negative", "The loss needs counts");
      continue;
    }
    const std::string key = class_key(table.text(i, cell));
    if (!known_keys_.empty() && !listed(known_keys_, key)) {
      refuse("is not among the training labels", "They are " + join(known_keys_));
    }
    labels[i] = listed(positive_keys_, key) ? 1 : -1;
  }
  return labels;
}

}  // namespace ermine
