#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/column_survey.hpp>
#include <ermine/data/columns.hpp>
#include <ermine/data/records.hpp>

namespace ermine {
namespace {

/// Fewer rows than this may count from 1 by design, as doses do.
constexpr Index fewest_counted_rows = 10;
/// A wide table's notes would otherwise bury the results; columns.csv has them all.
constexpr std::size_t most_warnings = 8;

const char* kind_name(ColumnKind kind) {
  constexpr const char* names[] = {"empty", "number", "time", "time", "category", "text"};
  return names[static_cast<int>(kind)];
}

/// Names that an id may have, and a measurement too.
bool may_name_an_id(const std::string& name) {
  constexpr std::string_view whole[] = {"index",  "idx",    "row", "obs",   "no",      "no.",
                                        "nr",     "number", "#",   "case",  "subject", "patient",
                                        "record", "sample", "key", "serial"};
  constexpr std::string_view endings[] = {"number", "_no", ".no", " no", " no.", "_nr", "_key", "id"};
  const std::string lower = lower_case(name);
  return std::ranges::count(whole, lower) > 0 ||
         std::ranges::any_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); });
}

/// Whole numbers under such a name number people, and a slope on them means nothing.
bool names_people(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower == "subject" || lower == "patient" || lower == "participant";
}

/// As has_id does.
bool asks_yes_or_no(const std::string& name) {
  constexpr std::string_view starts[] = {"has", "have", "is", "with", "valid", "show", "need"};
  return std::ranges::any_of(
      starts, [lower = lower_case(name)](std::string_view start) { return lower.starts_with(start); });
}

/// What is decided about one column.
struct Decision {
  std::string role;  ///< "" while it may still be a feature
  Declared declared = Declared::nothing;
  bool asked_for = false;  ///< whether the user named it as a feature
  KindVerdict verdict;
  bool identifies_rows = false;
  std::string left_out;  ///< why no feature was made of it, against what the user may expect
};

std::string way_to_use(const Decision& decision) {
  const KindVerdict& verdict = decision.verdict;
  if (verdict.reading.kind == ColumnKind::empty) return "";
  if (decision.identifies_rows)
    return verdict.reading.kind == ColumnKind::number ? "; --numeric makes it one" : "";
  return "; --categorical makes it one, and --group keeps the rows of each value together";
}

class RoleJudge {
 public:
  RoleJudge(const LabelledTable& tables, const ColumnChoice& choice, bool two_classes)
      : tables_(tables),
        table_(*tables.features),
        choice_(choice),
        surveys_(survey_columns(table_)),
        decisions_(table_.columns()),
        two_classes_(two_classes) {}

  ColumnRoles assign() && {
    apply_choices();
    // Each block keeps its first error, so that the one reported does not depend on the threads.
    std::vector<std::exception_ptr> errors(table_.columns());
    parallel_blocks(table_.columns(), 1 + 100000 / table_.rows, [&](Index first, Index size) {
      try {
        for (Index j = first; j < first + size; ++j) decide(j);
      } catch (const InputError&) {
        errors[first] = std::current_exception();
      }
    });
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
    collect_features();
    collect_other_roles();
    write_report();
    return std::move(roles_);
  }

 private:
  [[nodiscard]] Index place(const std::string& name) const { return table_.require(name, choice_.asked_at); }

  [[nodiscard]] Declared label_declared() const { return two_classes_ ? Declared::category : Declared::label; }

  void give_role(Index j, const std::string& role, const std::string& reason) {
    decisions_[j].role = role;
    decisions_[j].verdict.reason = reason;
  }

  void apply_choices() {
    for (const std::string& name : choice_.categorical) decisions_[place(name)].declared = Declared::category;
    for (const std::string& name : choice_.numeric) {
      if (std::exchange(decisions_[place(name)].declared, Declared::number) == Declared::category)
        throw InputError(choice_.asked_at,
                         in_quotes(name) + " is listed under both 'numeric' and 'categorical'", "Keep one");
    }
    for (const std::string& name : choice_.drop) give_role(place(name), "unused", "listed under 'drop'");
    if (table_.sparse) give_role(0, "unused", "the labels are taken from elsewhere");
    if (!choice_.id.empty()) give_role(place(choice_.id), "id", "named in 'id'");
    if (!choice_.weights.empty()) {
      give_role(place(choice_.weights), "weight", "");
      decisions_[place(choice_.weights)].declared = Declared::number;
    }
    if (tables_.labels == tables_.features) {
      give_role(tables_.label_column, "target", "");
      Declared& declared = decisions_[tables_.label_column].declared;
      if (two_classes_ || declared == Declared::nothing) declared = label_declared();
    }
    for (const std::string& name : choice_.features) {
      Decision& decision = decisions_[place(name)];
      if (decision.asked_for || !decision.role.empty()) {
        throw InputError(choice_.asked_at,
                         "the feature " + in_quotes(name) + " is listed twice or has another role",
                         "Give each column one role");
      }
      decision.asked_for = true;
    }
    if (!choice_.group.empty()) {
      Decision& group = decisions_[place(choice_.group)];
      group.asked_for = group.asked_for || group.declared != Declared::nothing;
      if (group.role.empty() && !group.asked_for) give_role(place(choice_.group), "group", "named in 'group'");
    }
    for (Index j = 0; j < table_.columns() && !choice_.features.empty(); ++j) {
      if (!decisions_[j].role.empty() || decisions_[j].asked_for) continue;
      // It may still name the rows.
      const bool is_id = set_aside_as_id(j);
      decisions_[j].left_out.clear();
      if (!is_id) give_role(j, "unused", "not listed under 'features'");
    }
  }

  [[nodiscard]] Index gaps(Index missing_cells) const {
    return missing_cells - (table_.rows - table_.data_rows());
  }

  /// Most columns of a large table need no second look at their cells.
  [[nodiscard]] KindVerdict kind_of(Index j, Declared declared) const {
    const ColumnSurvey& survey = surveys_[j];
    ColumnReading reading = choice_.spellings.reading(table_, j);
    const bool plain = survey.texts == 0 && survey.missing < table_.rows && reading.missing.empty() &&
                       declared != Declared::category && (table_.marks.settled || survey.whole) &&
                       !is_compact_date(survey.high.last);
    if (plain) return {std::move(reading), gaps(survey.missing), 0, "numbers"};
    return decide_kind(table_, j, choice_.spellings, declared);
  }

  void decide(Index j) {
    Decision& decision = decisions_[j];
    if (decision.role == "target" || decision.role == "weight") {
      decision.verdict = kind_of(j, decision.declared);
      if (decision.role == "target" && two_classes_) decision.verdict.reason = "classes";
    } else if (!decision.role.empty()) {
      describe_unread(j);
    } else if (decision.asked_for || decision.declared != Declared::nothing || !set_aside_as_id(j)) {
      decide_feature(j);
    }
    if (decision.role == "feature" || decision.role == "target") warn_of_codes(j);
  }

  /// Of a column whose values are not used, and so must raise no error.
  void describe_unread(Index j) {
    KindVerdict& verdict = decisions_[j].verdict;
    verdict.reading = choice_.spellings.reading(table_, j);
    verdict.missing = gaps(surveys_[j].missing);
    if (surveys_[j].texts > 0) {
      const ColumnCells column(table_, j, verdict.reading);
      verdict.missing = gaps(column.missing);
      if (!column.words.empty()) verdict.reading.kind = ColumnKind::text;
    }
    if (verdict.missing == table_.data_rows()) verdict.reading.kind = ColumnKind::empty;
  }

  /// An id needs both a name and a content that fit: has_id holds 0 and 1, and a price index has fractions.
  bool set_aside_as_id(Index j) {
    const std::string& name = table_.names[j];
    const bool sure_name = names_an_id(name) || (names_people(name) && surveys_[j].texts == 0);
    if (!sure_name && !(may_name_an_id(name) && surveys_[j].whole)) return false;
    const ColumnReading reading = choice_.spellings.reading(table_, j);
    const ColumnCells column(table_, j, reading);
    const Index distinct = std::ssize(column.words) + std::ssize(column.distinct_numbers());
    const bool all_differ = distinct == table_.data_rows();
    const bool fractions = !surveys_[j].whole || std::ranges::any_of(column.words, [&](const Word& word) {
      const auto number = parse_decimal(word.text, table_.marks.decimal);
      return number && *number != std::trunc(*number);
    });
    const bool row_names = (name.empty() && j == 0 && distinct > 0) || (all_differ && lower_case(name) == "id");
    const bool flag = distinct <= 2 && asks_yes_or_no(name);
    const bool nameless_words = name.empty() && column.numbers == 0;
    const bool fits =
        sure_name ? distinct > 0 && !flag && !nameless_words : all_differ && distinct >= fewest_counted_rows;
    if (!row_names && (fractions || !fits)) return false;
    Decision& decision = decisions_[j];
    decision.role = "unused";
    decision.identifies_rows = all_differ;
    decision.verdict = {reading, gaps(column.missing), distinct};
    if (!column.words.empty()) decision.verdict.reading.kind = ColumnKind::text;
    decision.verdict.reason = fmt::format("{}, with {} different values",
                                          name.empty() ? "it has no name" : "it is named like an id", distinct);
    if (!name.empty() || !all_differ) decision.left_out = "looks like an id";  // row names need no remark
    return true;
  }

  void decide_feature(Index j) {
    Decision& decision = decisions_[j];
    KindVerdict& verdict = decision.verdict;
    verdict = kind_of(j, decision.declared);
    if (verdict.reading.kind == ColumnKind::text && decision.asked_for) {
      verdict = kind_of(j, Declared::category);
      verdict.reason = "words, listed under 'features'";
    }
    decision.role = "feature";
    if (verdict.reading.kind == ColumnKind::empty) {
      decision.role = "unused";
      if (!table_.names[j].empty()) decision.left_out = "is empty";
    } else if (verdict.reading.kind == ColumnKind::text) {
      decision.role = "unused";
      decision.identifies_rows = verdict.distinct == table_.data_rows();
      decision.left_out = decision.identifies_rows
                              ? "looks like an id"
                              : fmt::format("has {} different values in {} cells, too many for a category",
                                            verdict.distinct, table_.data_rows() - verdict.missing);
    } else if (!decision.asked_for && decision.declared == Declared::nothing && counts_rows(j)) {
      verdict.warning = "counts the rows but is used as a feature; if it is an id, name it with --id";
    }
  }

  /// In any order.
  [[nodiscard]] bool counts_rows(Index j) const {
    const ColumnSurvey& survey = surveys_[j];
    const Index rows = table_.data_rows();
    if (!survey.whole || rows < fewest_counted_rows ||
        survey.high.last + survey.low.last + 1 != static_cast<double>(rows))
      return false;
    return std::ssize(ColumnCells(table_, j, {}).distinct_numbers()) == rows;
  }

  void warn_of_codes(Index j) {
    KindVerdict& verdict = decisions_[j].verdict;
    if (verdict.reading.kind != ColumnKind::number) return;
    for (const RepeatedValue& code : suspected_codes(surveys_[j])) {
      const auto declares_it = [&](const std::string& text) { return parse_number(text) == code.value; };
      if (std::ranges::any_of(verdict.reading.missing, declares_it) ||
          std::ranges::any_of(verdict.reading.not_missing, declares_it))
        continue;
      verdict.warning += fmt::format(
          "{0}has {1} in {2}, apart from its other values; if that means a missing cell, add --missing {1}",
          verdict.warning.empty() ? "" : ". It ", number_text(code.value), count_of(code.count, "row"));
    }
  }

  /// In the order of 'features', and then of the table.
  void collect_features() {
    std::vector<Index> order;
    for (const std::string& name : choice_.features) order.push_back(place(name));
    if (order.empty()) order = index_range(table_.columns());
    if (!choice_.group.empty() && std::ranges::count(order, place(choice_.group)) == 0)
      order.push_back(place(choice_.group));
    for (const Index j : order) {
      if (decisions_[j].role != "feature") continue;
      roles_.feature_places.push_back(j);
      roles_.features.push_back(decisions_[j].verdict.reading);
    }
  }

  void collect_other_roles() {
    const bool own_labels = tables_.labels == tables_.features;
    roles_.label =
        own_labels
            ? decisions_[tables_.label_column].verdict.reading
            : decide_kind(*tables_.labels, tables_.label_column, choice_.spellings, label_declared()).reading;
    if (!choice_.weights.empty()) roles_.weights = decisions_[place(choice_.weights)].verdict.reading;
    if (!choice_.group.empty()) {
      const Index j = place(choice_.group);
      const ColumnReading reading = decide_kind(table_, j, choice_.spellings, Declared::category).reading;
      const ColumnValues groups = read_column(table_, j, reading);
      for (const double level : groups.values)
        roles_.groups.push_back(std::isnan(level) ? ""
                                                  : groups.levels[static_cast<std::size_t>(level)].spelling);
    }
    const auto id = choice_.id.empty() ? best_id() : place(choice_.id);
    if (!id) return;
    if (decisions_[*id].role == "unused") decisions_[*id].role = "id";
    roles_.ids = table_.texts(*id);
  }

  /// One that is named like an id, before row names and other words; the first of its sort.
  [[nodiscard]] std::optional<Index> best_id() const {
    std::optional<Index> best;
    for (Index j = table_.columns() - 1; j >= 0; --j) {
      const auto well_named = [&](Index k) { return !table_.names[k].empty() && names_an_id(table_.names[k]); };
      if (decisions_[j].identifies_rows && (!best || well_named(j) || !well_named(*best))) best = j;
    }
    return best;
  }

  void write_report() {
    std::vector<std::string> warnings;
    for (Index j = 0; j < table_.columns(); ++j) {
      const Decision& decision = decisions_[j];
      const KindVerdict& verdict = decision.verdict;
      const std::string name = table_.names[j].empty() ? std::to_string(j + 1) : in_quotes(table_.names[j]);
      std::string reason = verdict.reason;
      if (!verdict.warning.empty()) {
        reason += ". It " + verdict.warning;
        warnings.push_back("column " + name + " " + verdict.warning);
      }
      if (!decision.left_out.empty())
        warnings.push_back(
            fmt::format("column {} {}, so it is no feature{}", name, decision.left_out, way_to_use(decision)));
      roles_.report.push_back(
          {table_.names[j], decision.role, kind_name(verdict.reading.kind), verdict.missing, reason});
    }
    if (warnings.size() > most_warnings + 1) {
      const std::string rest =
          fmt::format("columns.csv has such remarks on {} more columns", warnings.size() - most_warnings);
      warnings.resize(most_warnings);
      warnings.push_back(rest);
    }
    roles_.notes = std::move(warnings);
  }

  const LabelledTable& tables_;
  const Table& table_;
  const ColumnChoice& choice_;
  std::vector<ColumnSurvey> surveys_;
  std::vector<Decision> decisions_;
  bool two_classes_;
  ColumnRoles roles_;
};

}  // namespace

ColumnRoles assign_columns(const LabelledTable& tables, const ColumnChoice& choice, bool two_classes) {
  return RoleJudge(tables, choice, two_classes).assign();
}

}  // namespace ermine
