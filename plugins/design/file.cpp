// Rows from a file: delimited text, .npy, .npz, IDX or LIBSVM.
#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/covariance.hpp>
#include <ermine/data/feature_coder.hpp>
#include <ermine/data/label_coder.hpp>
#include <ermine/data/row_choice.hpp>
#include <ermine/data/row_order.hpp>
#include <ermine/model/plugin.hpp>

namespace ermine {
namespace {

/// A file's rows, before they are split and encoded.
struct Sheet {
  LabelledTable tables;
  std::vector<Index> columns;  ///< of the features
  std::vector<double> labels;
  std::vector<double> weights;
  std::vector<std::string> left_out;  ///< for each row, why; "" if it is in use

  [[nodiscard]] const Table& table() const { return *tables.features; }

  [[nodiscard]] std::vector<Index> rows_with(const std::string& reason) const {
    std::vector<Index> rows;
    for (Index i = 0; i < table().rows; ++i) {
      if (left_out[i] == reason) rows.push_back(i);
    }
    return rows;
  }

  void mark(const std::vector<Index>& rows, const std::string& reason) {
    for (const Index i : rows) left_out[i] = reason;
  }

  Rows encode(const std::vector<Index>& rows, const FeatureCoder& coder,
              std::vector<std::string>& notes) const {
    Rows encoded{coder.encode(table(), columns, rows, notes)};
    for (const Index i : rows) {
      encoded.y.push_back(labels[i]);
      if (!weights.empty()) encoded.weights.push_back(weights[i]);
    }
    return encoded;
  }
};

/// Whether the last row's label and numeric features are the sums of all rows above, as a spreadsheet adds
/// them.
bool ends_in_totals(const Sheet& sheet) {
  const auto is_total = [](const std::vector<double>& cells) {
    double sum = 0;
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) sum += std::isnan(cells[i]) ? 0 : cells[i];
    return std::abs(cells.back() - sum) <= 1e-3 * std::abs(sum);
  };
  return sheet.table().rows >= 6 && sheet.labels.back() != 0 && is_total(sheet.labels) &&
         std::all_of(sheet.columns.begin(), sheet.columns.end(), [&](Index j) {
           const std::vector<double> cells = sheet.table().column(j);
           return std::isnan(cells.back()) || is_total(cells);
         });
}

std::vector<char> rows_with_missing_numbers(const Table& table, const std::vector<FeatureColumn>& columns,
                                            const std::vector<Index>& rows) {
  std::vector<char> marks;
  std::vector<double> scratch;
  for (const Index i : rows) {
    const In cells = table.row(i, scratch);
    marks.push_back(std::any_of(columns.begin(), columns.end(), [&](const FeatureColumn& column) {
      return !column.categorical && is_missing(cells[column.index]);
    }));
  }
  if (std::count(marks.begin(), marks.end(), 1) == 0) marks.clear();
  return marks;
}

void require_both_classes(const Dataset& data, const std::string& path) {
  const std::vector<double>& y = data.train.y;
  if (data.classes.empty() || std::count(y.begin(), y.end(), y[0]) < std::ssize(y)) return;
  throw InputError(path, "every training row has the one class " + in_quotes(data.classes[y[0] > 0 ? 1 : 0]),
                   data.test.y.empty()
                       ? "A model needs labels that differ"
                       : "A model needs labels that differ; the other class may be all among the test rows");
}

}  // namespace

class FileDesign : public Design {
 public:
  explicit FileDesign(Params& params) : rows_(params) {
    train_.path = params.path("path", required, "CSV or TSV, .npy, .npz, IDX or LIBSVM; it may be gzipped");
    train_.target = params.text("target", "", "the label's column, or its array in a .npz file");
    train_.labels = params.path("labels", "", "a file of labels, one for each row");
    train_.arrays = params.texts("array", "the features' array in a .npz file; several are stacked");
    train_.asked_at = params.where("target");
    test_ = train_;
    test_.path = params.path("test", "", "a file of test rows");
    test_.labels = params.path("test_labels", "", "a file of their labels");
    test_.arrays = params.texts("test_array", "the test features' array in a .npz file");
    if (!test_.arrays.empty()) test_.target = "";
    holdout_ =
        params.optional_real("holdout", positive, "rows to set aside for testing: a share below 1, or a count");
    holdout_at_ = params.where("holdout");
    positive_ =
        params.texts("positive", "the labels of the class +1; by default the later of two in sort order");
    id_ = params.text("id", "", "a column that names the rows");
    group_ = params.text("group", "", "a column of groups, for the step 'delete'");
    weights_ = params.text("weights", "", "a column of row weights");
    columns_.features = params.texts("features", "the columns to use; by default all that have no other role");
    columns_.drop = params.texts("drop", "columns to leave out");
    columns_.categorical = params.texts("categorical", "columns to read as categories, whatever they hold");
    columns_.asked_at = params.where();
    impute_ = params.flag("impute", false, "fill a missing feature with the training mean, and keep its row");
    covariance_ = params.path("covariance", "", "a file with the features' known covariance");
    read_format(params);
    if (holdout_ && !test_.path.empty())
      params.refuse("holdout", "both 'test' and 'holdout' are given", "Keep one");
    if (holdout_ && *holdout_ >= 1 && *holdout_ != std::round(*holdout_)) {
      params.refuse("holdout", "'holdout' is neither a share nor a count",
                    "Give a share below 1, or a whole number");
    }
    if (test_.path.empty() && (!test_.labels.empty() || !test_.arrays.empty())) {
      params.refuse("", "test labels or arrays are named, but no test rows", "Add 'test'");
    }
  }

  [[nodiscard]] Dataset draw(const DrawRequest& request) const override {
    Dataset data;
    Sheet sheet{open(train_, data)};
    const Table& table = sheet.table();
    std::vector<Index> taken;
    if (sheet.tables.labels == sheet.tables.features) taken.push_back(sheet.tables.label_column);
    for (const std::string& name : {weights_, group_is_feature(table) ? "" : group_, id_}) {
      if (!name.empty()) taken.push_back(table.require(name, columns_.asked_at));
    }
    const ColumnRoles roles = assign_columns(table, columns_, taken);
    data.notes.insert(data.notes.end(), roles.notes.begin(), roles.notes.end());
    if (const std::optional<Index> id = id_.empty() ? roles.id : taken.back()) data.ids = table.texts(*id);
    if (!group_.empty()) data.groups = table.texts(table.require(group_, columns_.asked_at));
    const LabelCoder labels(sheet.tables, request, positive_);
    data.classes = labels.classes();
    sheet.columns = matching_columns(table, roles.features, table);
    screen(sheet, labels, request.keep_unlabelled, data.notes);
    if (data.classes.empty() && ends_in_totals(sheet)) {
      sheet.left_out.back() = "totals row";
      data.notes.push_back(table.line(table.rows - 1) +
                           " holds the sums of the rows above it, and is left out");
    }
    split(sheet, roles.features, data.groups, request);

    const std::vector<Index> training = sheet.rows_with("");
    const FeatureCoder coder(table, roles.features, training, request);
    if (coder.names().empty())
      throw InputError(table.path, "no column is left as a feature", "Name some in 'features'");
    if (!coder.describe().empty()) data.notes.push_back(coder.describe());
    data.feature_names = coder.names();
    data.origins = coder.origins();
    data.train = sheet.encode(training, coder, data.notes);
    if (impute_) data.filled = rows_with_missing_numbers(table, roles.features, training);

    if (test_.path.empty()) {
      data.test = sheet.encode(sheet.rows_with("held out"), coder, data.notes);
    } else {
      Sheet test{open(test_, data)};
      test.columns = matching_columns(table, roles.features, test.table());
      screen(test, labels, false, data.notes);
      data.test = test.encode(test.rows_with(""), coder, data.notes);
    }
    if (!request.keep_unlabelled) require_both_classes(data, table.path);
    if (!covariance_.empty())
      data.covariance = read_covariance(covariance_, data.train.x.columns(), data.files);
    data.left_out = std::move(sheet.left_out);
    data.input_labels = std::move(sheet.labels);
    return data;
  }

 private:
  void read_format(Params& params) {
    format_.encoding = params.text("encoding", "", "of a text file that is not UTF-8, as iconv names it");
    const auto symbol = [&](const char* key, const std::vector<std::string>& words, std::string_view symbols,
                            const char* help) {
      const std::string word = params.choice(key, "auto", words, help);
      const Index place = std::find(words.begin(), words.end(), word) - words.begin();
      return place == 0 ? "" : std::string(1, symbols[place - 1]);
    };
    format_.separator =
        symbol("separator", {"auto", "comma", "semicolon", "tab", "bar", "space"}, ",;\t| ", "between cells");
    format_.decimal = symbol("decimal", {"auto", "point", "comma"}, ".,", "the decimal mark");
    const std::string header =
        params.choice("header", "auto", {"auto", "true", "false"}, "whether a line names the columns");
    if (header != "auto") format_.header = header == "true";
    format_.verbatim = columns_.categorical;
    format_.features = columns_.features;
    format_.features.insert(format_.features.end(), {train_.target, weights_});
    if (!id_.empty()) format_.verbatim.push_back(id_);
    if (!group_.empty() && std::count(columns_.features.begin(), columns_.features.end(), group_) == 0)
      format_.verbatim.push_back(group_);
  }

  [[nodiscard]] bool group_is_feature(const Table& table) const {
    const auto is_group = [&](const std::string& name) { return table.find(name) == table.find(group_); };
    return std::any_of(columns_.features.begin(), columns_.features.end(), is_group) ||
           std::any_of(columns_.categorical.begin(), columns_.categorical.end(), is_group);
  }

  [[nodiscard]] LabelledTable open(const TableSource& source, Dataset& data) const {
    LabelledTable tables = open_labelled(source, format_);
    data.files.insert(data.files.end(), tables.files.begin(), tables.files.end());
    data.notes.insert(data.notes.end(), tables.features->notes.begin(), tables.features->notes.end());
    return tables;
  }

  /// Reads labels and weights, and marks the rows that cannot be used.
  void screen(Sheet& sheet, const LabelCoder& labels, bool keep_unlabelled,
              std::vector<std::string>& notes) const {
    const Table& table = sheet.table();
    const auto weight_column = weights_.empty() ? std::nullopt : table.find(weights_);
    sheet.labels = labels.encode(sheet.tables);
    if (weight_column) sheet.weights = table.column(*weight_column);
    sheet.left_out.resize(table.rows);
    Index gappy = 0;
    std::string first_gap;
    std::vector<double> scratch;
    for (Index i = 0; i < table.rows; ++i) {
      const In cells = table.row(i, scratch);
      const auto gap = std::find_if(sheet.columns.begin(), sheet.columns.end(),
                                    [&](Index j) { return j >= 0 && is_missing(cells[j]); });
      const double weight = weight_column ? sheet.weights[i] : 1;
      if (!is_missing(weight) && !(weight >= 0 && weight < infinity)) {
        throw InputError(table.where(i, *weight_column), "the weight is " + in_quotes(table.text(i, weight)),
                         "A weight must be a number, 0 or more");
      }
      if (weight == 0) sheet.left_out[i] = "zero weight";
      const bool no_label = std::isnan(sheet.labels[i]) && !keep_unlabelled;
      if (!no_label && gap == sheet.columns.end() && !std::isnan(weight)) continue;
      const Table& holder = no_label ? *sheet.tables.labels : table;
      const Index j = no_label ? sheet.tables.label_column : (std::isnan(weight) ? *weight_column : *gap);
      if (gappy++ == 0) first_gap = holder.where(i, j);
      if (no_label || std::isnan(weight) || !impute_)
        sheet.left_out[i] = no_label ? "missing label" : "missing " + holder.names[j];
    }
    if (gappy > 0) {
      notes.push_back(fmt::format(
          "{} with missing cells, first at {}: {}", count_of(gappy, "row"), first_gap,
          impute_ ? "features are filled with training means; rows without a label or weight are left out"
                  : "left out ('impute' would fill features in)"));
    }
    if (std::count(sheet.left_out.begin(), sheet.left_out.end(), "") == 0) {
      throw InputError(first_gap.empty() ? table.path : first_gap, "every row has a missing cell or no weight",
                       "Drop the columns with gaps, or set 'impute'");
    }
  }

  void split(Sheet& sheet, const std::vector<FeatureColumn>& features, const std::vector<std::string>& groups,
             const DrawRequest& request) const {
    Random random(request.seed, "split", {request.replicate});
    const std::vector<Index> usable = sheet.rows_with("");
    RowOrder order;
    if (holdout_ || rows_.count()) order = RowOrder(sheet.table(), features, sheet.labels, usable);
    std::vector<Index> chosen = rows_.named(usable, sheet.table().rows);
    if (rows_.count()) chosen = order.draw(chosen, *rows_.count(), random);
    sheet.mark(usable, "not chosen");
    sheet.mark(chosen, "");
    const auto total = static_cast<double>(chosen.size());
    const double held =
        !holdout_ ? 0 : (*holdout_ < 1 ? std::max(1.0, std::round(*holdout_ * total)) : *holdout_);
    if (total - held < 2) {
      throw InputError(
          holdout_ ? holdout_at_ : sheet.table().path,
          fmt::format("of {} usable rows, {} would be left to train on", total, std::max(0.0, total - held)),
          "At least two are needed");
    }
    if (!holdout_) return;
    const auto count = static_cast<Index>(held);
    const std::vector<Index> aside =
        groups.empty() ? order.draw(chosen, count, random) : order.draw_groups(chosen, groups, count, random);
    if (std::ssize(chosen) - std::ssize(aside) < 2) {
      throw InputError(holdout_at_,
                       "whole groups are held out, and that leaves fewer than two rows to train on",
                       "Hold out less, or leave out 'group'");
    }
    sheet.mark(aside, "held out");
  }

  RowChoice rows_;
  TableSource train_;
  TableSource test_;
  ReadOptions format_;
  ColumnChoice columns_;
  std::optional<double> holdout_;
  std::string holdout_at_;
  std::vector<std::string> positive_;
  std::string id_;
  std::string group_;
  std::string weights_;
  std::string covariance_;
  bool impute_ = false;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::FileDesign, "rows from a file, with test rows or a hold-out")
