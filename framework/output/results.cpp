#include <algorithm>

#include <ermine/base/text.hpp>
#include <ermine/output/results.hpp>

namespace ermine {

DataTable& Results::table(const std::string& name) {
  for (DataTable& known : tables) {
    if (known.name == name) return known;
  }
  return tables.emplace_back(DataTable{name});
}

void Results::note(const std::string& text) {
  if (std::find(notes.begin(), notes.end(), text) == notes.end()) notes.push_back(text);
}

std::string to_text(const Results& results) {
  constexpr std::size_t longest_line = 2000;
  std::string text;
  for (const Finding& finding : results.findings) {
    const bool with_table = finding.table.rows() > 0;
    if (with_table && !text.empty() && !text.ends_with("\n\n")) text += '\n';
    text += printable(finding.text, longest_line) + '\n';
    if (with_table) text += to_text(finding.table) + '\n';
  }
  for (const std::string& note : results.notes) text += "note: " + printable(note, longest_line) + '\n';
  return text;
}

}  // namespace ermine
