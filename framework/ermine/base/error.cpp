#include <algorithm>
#include <numeric>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>

namespace ermine {
namespace {

/// Edit distance, in which swapping two neighbours is one edit.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

InputError::InputError(const std::string& where, const std::string& what, const std::string& remedy)
    : std::runtime_error(
          printable((where.empty() ? "" : where + ": ") + what + (remedy.empty() ? "" : ". " + remedy),
                    std::string::npos)) {}

std::string closest(const std::string& word, const std::vector<std::string>& known) {
  constexpr std::size_t longest_compared = 64;  // the edit distance takes quadratic time
  const std::string typed = lower_case(word.substr(0, longest_compared));
  std::string best;
  constexpr int letters_per_edit = 3;  // a word that needs more edits is a different word, not a slip
  std::size_t least = (typed.size() + 1) / letters_per_edit + 1;
  for (const auto& candidate : known) {
    const std::size_t distance = edit_distance(typed, lower_case(candidate.substr(0, longest_compared)));
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(const std::string& word, const std::vector<std::string>& known) {
  const std::string near = closest(word, known);
  constexpr int most_listed = 24;  // keeps the message to a few lines
  return (near.empty() ? "" : "Did you mean " + in_quotes(near) + "? ") +
         (known.empty() ? "There are none to choose from" : "Choose from: " + join(known, most_listed));
}

}  // namespace ermine
