#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/label_coder.hpp>

namespace ermine {
namespace {

std::vector<std::string> spellings_of(const std::vector<Level>& levels) {
  std::vector<std::string> spellings;
  for (const Level& level : levels) spellings.push_back(level.spelling);
  return spellings;
}

bool has_key(const std::vector<Level>& levels, const std::string& key) {
  return std::ranges::binary_search(levels, key, sorts_before, &Level::key);
}

/// While labels are still arriving, the first two of a quantity are no classes, unless they are whole.
bool takes_two_values(const std::vector<double>& labels, bool labels_still_arrive) {
  std::set<double> values;
  for (const double label : labels) {
    if (std::isnan(label)) continue;
    values.insert(label);
    if (values.size() > 2 || (labels_still_arrive && label != std::round(label))) return false;
  }
  return true;
}

}  // namespace

LabelCoder::LabelCoder(const LabelledTable& train, ColumnReading reading, const DrawRequest& request,
                       std::vector<std::string> positive)
    : reading_(std::move(reading)), wanted_(request.labels) {
  bool classes = !positive.empty() || wanted_ == Labels::binary || reading_.kind == ColumnKind::category;
  if (reading_.kind == ColumnKind::empty) reading_.kind = ColumnKind::number;
  if (!classes && request.two_values_are_classes)
    classes = takes_two_values(read_column(*train.labels, train.label_column, reading_).values,
                               request.keep_unlabelled);
  if (classes) learn_classes(train, std::move(positive), request.keep_unlabelled);
}

void LabelCoder::learn_classes(const LabelledTable& train, std::vector<std::string> positive,
                               bool labels_still_arrive) {
  const Table& table = *train.labels;
  reading_.kind = ColumnKind::category;
  known_ = read_column(table, train.label_column, reading_).levels;
  const std::vector<std::string> values = spellings_of(known_);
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
        "List those of the positive class with --positive, and declare any that means a missing label with "
        "--missing; or, for a quantity, use a regression loss on plain numbers");
  }
  others_are_negative_ = values.size() > 2;
  if (positive.empty() && !values.empty()) positive = {values.back()};
  for (const std::string& value : positive) {
    positive_keys_.push_back(reading_.level_key(reading_.stripped(value)));
    if (!has_key(known_, positive_keys_.back()) && !(labels_still_arrive && values.size() < 2))
      throw InputError(where, "no label is " + in_quotes(value) + ", which 'positive' names",
                       suggest(value, values));
  }
  std::vector<std::string> sides[2];
  for (const Level& level : known_)
    sides[std::ranges::count(positive_keys_, level.key) > 0 ? 1 : 0].push_back(level.spelling);
  classes_ = {join(sides[0]), join(sides[1])};
}

std::vector<double> LabelCoder::encode(const LabelledTable& labelled) const {
  const Table& table = *labelled.labels;
  const Index j = labelled.label_column;
  ColumnValues column = read_column(table, j, reading_);
  const auto refuse = [&](Index i, const std::string& what, const std::string& remedy) {
    throw InputError(table.where(i, j), "the label " + in_quotes(table.text(i, table.cell(i, j))) + " " + what,
                     remedy);
  };
  std::vector<double> signs;
  for (const Level& level : column.levels) {
    if (!has_key(known_, level.key)) {
      const std::string remedy = near_match_remedy(level.spelling, known_, reading_);
      if (!others_are_negative_ || !remedy.empty()) {
        refuse(std::ranges::find(column.values, static_cast<double>(signs.size())) - column.values.begin(),
               "is not among the training labels",
               remedy.empty() ? "They are " + join(spellings_of(known_)) : remedy);
      }
    }
    signs.push_back(std::ranges::count(positive_keys_, level.key) > 0 ? 1 : -1);
  }
  for (Index i = 0; i < table.rows; ++i) {
    double& label = column.values[i];
    if (std::isnan(label)) continue;
    if (!classes_.empty()) label = signs[static_cast<std::size_t>(label)];
    if (wanted_ == Labels::count && label < 0) refuse(i, "is negative", "The loss needs counts");
  }
  return std::move(column.values);
}

}  // namespace ermine
