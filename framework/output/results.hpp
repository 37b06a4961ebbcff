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

/// Everything that a run has to say, before any of it is written.
struct Results {
  Value summary;
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  std::deque<DataTable> tables;
  std::deque<Comparison> comparisons;
  std::vector<Figure> figures;
  std::vector<std::string> headlines;  ///< the results that a study shows first, such as loo.test_error
  std::string failure;                 ///< why part of the results is missing; the exit code is then 1

  void say(Finding::Rank rank, std::string text, DataTable shown = {}) {
    findings.push_back({rank, std::move(text), std::move(shown)});
  }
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
std::string to_text(const Results& results);

}  // namespace ermine
