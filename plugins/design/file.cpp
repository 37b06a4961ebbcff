// Rows from a file, in any of the formats of docs/data.md.
#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/columns.hpp>
#include <ermine/data/covariance.hpp>
#include <ermine/data/row_choice.hpp>
#include <ermine/data/row_order.hpp>
#include <ermine/data/table_coding.hpp>
#include <ermine/model/plugin.hpp>

namespace ermine {
namespace {

void add_notes(Dataset& data, const std::vector<std::string>& notes) {
  data.notes.insert(data.notes.end(), notes.begin(), notes.end());
}

void require_both_classes(const Dataset& data, const std::string& path) {
  const std::vector<double>& y = data.train.y;
  if (data.classes.empty() || std::count(y.begin(), y.end(), y[0]) < std::ssize(y)) return;
  throw InputError(path, "every training row has the one class " + in_quotes(data.classes[y[0] > 0 ? 1 : 0]),
                   data.test.y.empty()
                       ? "A model needs labels that differ"
                       : "A model needs labels that differ; the other class may be all among the test rows");
}

/// Adds to the columns' report what only the training rows could show.
void report_coding(const FeatureCoder& coder, const FeatureCells& cells, std::vector<InputColumn>& report) {
  for (Index c = 0; c < cells.columns(); ++c) {
    const ColumnCoding& coding = coder.codings()[c];
    InputColumn& column = report[cells.place(c)];
    if (cells.is_category(c))
      column.reason = count_of(std::ssize(coding.levels), "level") + ": " + column.reason;
    if (coding.usual.empty()) column.role = "unused";
    if (!coding.marks_gaps) continue;
    column.reason +=
        cells.is_category(c)
            ? "; a missing cell is one more level"
            : fmt::format("; a missing cell is the median, {:.6g}, with an indicator", coding.usual[0]);
  }
}

[[noreturn]] void refuse_no_features(const std::string& path, const std::vector<InputColumn>& report) {
  std::vector<std::string> reasons;
  for (const InputColumn& column : report) {
    if (column.role == "unused" || column.role == "id")
      reasons.push_back(fmt::format("{} ({})", in_quotes(column.name), column.reason));
  }
  throw InputError(path,
                   "no column is left as a feature" + (reasons.empty() ? "" : ". Not used: " + join(reasons)),
                   reasons.empty() ? "A model needs a column beside the labels" : "Name some with --features");
}

}  // namespace

class FileDesign : public Design {
 public:
  explicit FileDesign(Params& params) : rows_(params) {
    read_sources(params);
    holdout_ =
        params.optional_real("holdout", positive, "rows to set aside for testing: a share below 1, or a count");
    holdout_at_ = params.where("holdout");
    positive_ =
        params.texts("positive", "the labels of the class +1; by default the later of two in sort order");
    read_columns(params);
    covariance_ = params.path("covariance", "", "a file with the features' known covariance");
    read_missing_cells(params);
    read_format(params);
    if (holdout_ && !test_.path.empty())
      params.refuse("holdout", "both 'test' and 'holdout' are given", "Keep one");
    if (holdout_ && *holdout_ >= 1 && *holdout_ != std::round(*holdout_)) {
      params.refuse("holdout", "'holdout' is neither a share nor a count",
                    "Give a share below 1, or a whole number");
    }
  }

  [[nodiscard]] Dataset draw(const DrawRequest& request) const override {
    Dataset data;
    const LabelledTable tables = open(train_, data);
    const Table& table = *tables.features;
    ColumnRoles roles =
        assign_columns(tables, columns_, !positive_.empty() || request.labels == Labels::binary);
    add_notes(data, roles.notes);
    LabelCoder labels(tables, roles.label, request, positive_);
    const FeatureCells cells(table, roles.features, roles.feature_places);
    ScreenedRows rows = screen_rows(tables, cells, labels.encode(tables), roles.weights,
                                    {incomplete_, true, request.keep_unlabelled});
    add_notes(data, rows.notes);
    split(rows, cells, roles.groups, request);

    const std::vector<Index> training = rows.rows_with("");
    const bool mark_gaps = rows.incomplete == Incomplete::keep;
    const TableCoding coding(FeatureCoder(cells, training, {request.intercept, request.penalised, mark_gaps}),
                             std::move(labels), roles.weights, mark_gaps ? Incomplete::keep : incomplete_);
    report_coding(coding.features(), cells, roles.report);
    if (coding.features().names().empty()) refuse_no_features(table.path, roles.report);
    add_notes(data, coding.features().notes());
    data.feature_names = coding.features().names();
    data.origins = coding.features().origins();
    data.classes = coding.labels().classes();
    data.train = coding.encode(cells, rows, training, data.notes);
    data.test = test_.path.empty() ? coding.encode(cells, rows, rows.rows_with("held out"), data.notes)
                                   : coding.encode(open(test_, data), data.notes);
    if (!request.keep_unlabelled) require_both_classes(data, table.path);
    if (!covariance_.empty())
      data.covariance = read_covariance(covariance_, data.train.x.columns(), data.files);

    for (const Index i : training) data.filled.push_back(rows.needs_filling[i]);
    if (std::ranges::count(data.filled, 1) == 0) data.filled.clear();
    data.left_out = std::move(rows.left_out);
    data.input_labels = std::move(rows.labels);
    data.ids = std::move(roles.ids);
    data.groups = std::move(roles.groups);
    data.columns = std::move(roles.report);
    return data;
  }

 private:
  void read_sources(Params& params) {
    train_.path = params.path("path", required, "a table or an array, perhaps compressed; - is standard input");
    train_.target = params.text("target", "", "the label's column, or its array in a .npz file");
    train_.labels = params.path("labels", "", "a file of labels, one for each row");
    train_.arrays = params.texts("array", "the features' array in a .npz file; several are stacked");
    train_.sheet = params.text("sheet", "", "the sheet of a workbook, or the file in a zip archive");
    train_.keep_totals = params.flag("keep_totals", false, "keep a row that holds the sums of the others");
    train_.asked_at = params.where("target");
    test_ = train_;
    test_.is_test = true;
    test_.path = params.path("test", "", "a file of test rows");
    test_.labels = params.path("test_labels", "", "a file of their labels");
    test_.arrays = params.texts("test_array", "the test features' array in a .npz file");
    test_.sheet = params.text("test_sheet", "", "the test rows' sheet, or their file in a zip archive");
    if (!test_.arrays.empty()) test_.target = "";
    if (test_.path.empty() && (!test_.labels.empty() || !test_.arrays.empty() || !test_.sheet.empty())) {
      params.refuse("", "test labels, arrays or sheets are named, but no test rows", "Add 'test'");
    }
  }

  void read_columns(Params& params) {
    columns_.id = params.text("id", "", "a column that names the rows");
    columns_.group = params.text("group", "", "a column of groups, which are deleted and held out whole");
    columns_.weights = params.text("weights", "", "a column of row weights");
    columns_.features = params.texts("features", "the columns to use; by default all that have no other role");
    columns_.drop = params.texts("drop", "columns to leave out");
    columns_.categorical = params.texts("categorical", "columns to read as categories, whatever they hold");
    columns_.numeric =
        params.texts("numeric", "columns to read as numbers, though they look like codes or ids");
    columns_.asked_at = params.where();
    train_.unsummed = columns_.drop;
    train_.unsummed.insert(train_.unsummed.end(), {columns_.id, columns_.group});
    test_.unsummed = train_.unsummed;

    Spellings& spellings = columns_.spellings;
    spellings.date_order =
        params.pick<DateOrder>("dates", {"auto", "dmy", "mdy", "ymd"}, "the order of day, month and year");
    const std::string letter_case =
        params.choice("case", "auto", {"auto", "keep", "ignore"}, "whether letter case tells levels apart");
    if (letter_case != "auto") spellings.keep_case = letter_case == "keep";
    spellings.strip = params.text("strip", "", "characters to take off the ends of levels and labels");
  }

  void read_missing_cells(Params& params) {
    columns_.spellings.missing =
        params.texts("missing", "further codes for a missing cell, each CODE or COLUMN=CODE");
    columns_.spellings.not_missing =
        params.texts("not_missing", "usual codes, such as NA, that are values here");
    incomplete_ =
        params.pick<Incomplete>("incomplete", {"auto", "drop", "keep"},
                                "rows that lack a feature; auto drops them if they are at most a tenth");
    if (params.flag("impute", false, "fill a missing feature with the training mean, and keep its row")) {
      if (incomplete_ != Incomplete::automatic)
        params.refuse("impute", "both 'impute' and 'incomplete' are given", "Keep one");
      incomplete_ = Incomplete::impute;
    }
    // A known covariance has no place for the columns that mark gaps.
    if (!covariance_.empty() && incomplete_ == Incomplete::automatic) incomplete_ = Incomplete::drop;
  }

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
    format_.thousands = symbol("thousands", {"auto", "point", "comma"}, ".,",
                               "the thousands mark; the other is then the decimal mark");
    if (!format_.decimal.empty() && format_.decimal == format_.thousands)
      params.refuse("thousands", "'decimal' and 'thousands' are the same mark", "Keep one");
    const std::string header =
        params.choice("header", "auto", {"auto", "true", "false", "yes", "no", "1", "2", "3"},
                      "whether a line names the columns, or how many lines do");
    if (header != "auto")
      format_.header_lines =
          static_cast<Index>(parse_number(header).value_or(header == "true" || header == "yes" ? 1 : 0));
    format_.transpose =
        params.flag("transpose", false, "the file has a row for each feature, as gene tables do");
    format_.target = train_.target;
    format_.numeric = columns_.numeric;
    format_.verbatim = columns_.categorical;
    if (!columns_.id.empty()) format_.verbatim.push_back(columns_.id);
  }

  [[nodiscard]] LabelledTable open(const TableSource& source, Dataset& data) const {
    LabelledTable tables = open_labelled(source, format_);
    data.files.insert(data.files.end(), tables.files.begin(), tables.files.end());
    add_notes(data, tables.features->notes);
    return tables;
  }

  /// Marks the rows that are not chosen, and those that are held out.
  void split(ScreenedRows& rows, const FeatureCells& cells, const std::vector<std::string>& groups,
             const DrawRequest& request) const {
    Random random(request.seed, "split", {request.replicate});
    const std::vector<Index> usable = rows.rows_with("");
    RowOrder order;
    if (holdout_ || rows_.count()) order = RowOrder(cells, rows.labels, usable);
    std::vector<Index> chosen = rows_.named(usable, cells.table().rows);
    if (rows_.count()) chosen = order.draw(chosen, *rows_.count(), random);
    rows.mark(usable, "not chosen");
    rows.mark(chosen, "");
    const auto total = static_cast<double>(chosen.size());
    double held = holdout_.value_or(0);
    if (held > 0 && held < 1) held = std::max(1.0, std::round(held * total));
    if (total - held < 2) {
      throw InputError(
          holdout_ ? holdout_at_ : cells.table().path,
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
    rows.mark(aside, "held out");
  }

  RowChoice rows_;
  TableSource train_;
  TableSource test_;
  ReadOptions format_;
  ColumnChoice columns_;
  Incomplete incomplete_ = Incomplete::automatic;
  std::optional<double> holdout_;
  std::string holdout_at_;
  std::vector<std::string> positive_;
  std::string covariance_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::FileDesign, "rows from a file, with test rows or a hold-out")
