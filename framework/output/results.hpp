#pragma once

#include <deque>

#include <ermine/base/value.hpp>
#include <ermine/output/data_table.hpp>

namespace ermine {

/// Part of the answer, for people: a sentence or two, and perhaps a short table.
struct Finding {
  std::string text;
  DataTable table;
};

/// Everything that a run has to say, before any of it is written.
struct Results {
  Value summary;
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  std::deque<DataTable> tables;

  /// The table of this name, added if it is new. The reference stays valid.
  DataTable& table(const std::string& name);
  /// Adds a note, unless it is there already.
  void note(const std::string& text);
};

/// The findings and notes, for a terminal.
std::string to_text(const Results& results);

}  // namespace ermine
