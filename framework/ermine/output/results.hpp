#pragma once

#include <deque>

#include <ermine/base/value.hpp>
#include <ermine/output/comparison.hpp>

namespace ermine {

/// Part of the answer, for people: a sentence or two, and perhaps a short table.
struct Finding {
  /// The report puts answers first and settings last.
  enum class Rank { answer, detail, setting };
  Rank rank;
  std::string text;
  DataTable table;
};

/// A series of results in a step's summary, keyed by x, which a study averages over replicates.
struct Curve {
  std::string figure;
  std::string x_label;
  std::string y_label;
  std::string result;  ///< such as select.error_at, whose entries are select.error_at.30, ...
  std::string label;
  bool baseline = false;  ///< settings may share it
};

/// Everything that a run has to say, before any of it is written.
struct ERMINE_API Results {
  Value summary;
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  std::deque<DataTable> tables;
  std::deque<Comparison> comparisons;
  std::vector<Figure> figures;
  std::vector<Curve> curves;
  std::vector<std::string> headlines;  ///< the results that a study shows first, such as loo.test_error
  std::string failure;                 ///< why part of the results is missing; the exit code is then 1

  void say(Finding::Rank rank, std::string text, DataTable shown = {}) {
    findings.push_back({rank, std::move(text), std::move(shown)});
  }
  /// Puts the curve's values in its step's summary, and draws it.
  void add_curve(Value& step_summary, const Curve& curve, In x, In y);
  /// Adds a series to the curve's figure, in a colour of its own.
  void draw_curve(const Curve& curve, Series series);
  /// The comparison of this quantity, added if it is new.
  Comparison& comparison(const std::string& quantity);

  /// The table of this name, added if it is new. The reference stays valid.
  DataTable& table(const std::string& name);
  /// Adds a note, unless it is there already.
  void note(const std::string& text);
};

/// For each quantity a histogram, and a QQ plot if it has both values and a law. Settings share a figure.
void add_comparison_figures(const std::vector<Comparison>& comparisons, Results& results);

/// The findings and notes, for a terminal.
ERMINE_API std::string to_text(const Results& results);

}  // namespace ermine
