#include <algorithm>
#include <mutex>
#include <unordered_set>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/columns.hpp>

namespace ermine {
namespace {

struct CellCounts {
  Index texts = 0;
  Index missing = 0;
};

std::vector<CellCounts> count_cells(const Table& table) {
  std::vector<CellCounts> counts(table.columns());
  std::mutex mutex;
  parallel_blocks(table.rows, 64 + 1000000 / (1 + table.columns()), [&](Index first, Index size) {
    std::vector<CellCounts> own(table.columns());
    std::vector<double> scratch;
    for (Index i = first; i < first + size; ++i) {
      const In cells = table.row(i, scratch);
      for (std::size_t j = 0; j < cells.size(); ++j) {
        if (std::isnan(cells[j])) ++(is_text(cells[j]) ? own[j].texts : own[j].missing);
      }
    }
    const std::lock_guard lock(mutex);
    for (std::size_t j = 0; j < own.size(); ++j) {
      counts[j].texts += own[j].texts;
      counts[j].missing += own[j].missing;
    }
  });
  return counts;
}

/// Like 4,5 or $1,200 or 12 kg or (3.5) or 45%: one run of digits and separators, with at most a sign or a
/// unit.
bool is_dressed_number(std::string_view text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const std::size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos) return false;
  const std::string_view before = text.substr(0, first);
  const std::string_view digits = text.substr(first, text.find_last_of("0123456789") + 1 - first);
  const std::string_view after = text.substr(first + digits.size());
  const bool unit = after.size() <= 4 && (after.empty() || !is_letter(after[0]) || digits.size() > 1);
  return digits.find_first_not_of("0123456789.,' \xC2\xA0\xE2\x80\xAF") == std::string_view::npos && unit &&
         std::none_of(before.begin(), before.end(), is_letter) &&
         before.find_first_of("<>") == std::string_view::npos;
}

Index distinct_cells(const Table& table, Index j) {
  const std::vector<std::string> texts = table.texts(j);
  const std::unordered_set<std::string> seen(texts.begin(), texts.end());
  return std::ssize(seen) - static_cast<Index>(seen.count(""));
}

/// Refuses a column with text in it, unless it is plainly one of words.
void require_words(const Table& table, Index j, const CellCounts& counts) {
  const std::vector<double> cells = table.column(j);
  const Index numbers = table.rows - counts.texts - counts.missing;
  Index dressed = 0;
  for (Index i = 0; i < table.rows; ++i) {
    if (is_text(cells[i]) && is_dressed_number(table.text(i, cells[i]))) ++dressed;
  }
  const bool quantity = 2 * (numbers + dressed) >= table.rows - counts.missing;
  if (!quantity && numbers == 0) return;
  const auto odd = [&](double cell) { return quantity ? is_text(cell) : !std::isnan(cell); };
  const Index i = std::find_if(cells.begin(), cells.end(), odd) - cells.begin();
  const std::string cell = in_quotes(table.text(i, cells[i]));
  throw InputError(
      table.where(i, j), cell + (quantity ? " is not a plain number" : " is a number among words"),
      "Write numbers without units or thousands separators, and leave missing ones empty; for decimal "
      "commas set 'decimal' to comma; or list the column under 'categorical' or 'drop'");
}

bool counts_rows(const Table& table, Index j) {
  const double start = table.cell(0, j);
  for (Index i = 1; i < table.rows; ++i) {
    if (table.cell(i, j) != start + static_cast<double>(i)) return false;
  }
  return table.rows >= 10;
}

std::vector<char> marked(const Table& table, const std::vector<std::string>& names,
                         const std::string& asked_at) {
  std::vector<char> marks(table.columns());
  for (const std::string& name : names) marks[table.require(name, asked_at)] = 1;
  return marks;
}

/// The columns that the user names as features, in their order, or else all; less those with another role.
std::vector<Index> candidate_columns(const Table& table, const ColumnChoice& choice,
                                     const std::vector<Index>& taken) {
  std::vector<char> excluded = marked(table, choice.drop, choice.asked_at);
  for (const Index j : taken) excluded[j] = 1;
  std::vector<Index> candidates;
  for (const std::string& name : choice.features) {
    const Index j = table.require(name, choice.asked_at);
    if (excluded[j] != 0) {
      throw InputError(choice.asked_at,
                       "the feature " + in_quotes(name) + " is listed twice or has another role",
                       "Give each column one role");
    }
    excluded[j] = 1;
    candidates.push_back(j);
  }
  for (Index j = 0; choice.features.empty() && j < table.columns(); ++j) {
    if (excluded[j] == 0) candidates.push_back(j);
  }
  return candidates;
}

}  // namespace

ColumnRoles assign_columns(const Table& table, const ColumnChoice& choice, const std::vector<Index>& taken) {
  const std::vector<CellCounts> counts = count_cells(table);
  const std::vector<char> categorical = marked(table, choice.categorical, choice.asked_at);
  ColumnRoles roles;
  for (const Index j : candidate_columns(table, choice, taken)) {
    const std::string name = table.names[j].empty() ? std::to_string(j + 1) : in_quotes(table.names[j]);
    const Index filled = table.rows - counts[j].missing;
    if (filled == 0) {
      if (!table.names[j].empty()) roles.notes.push_back("column " + name + " is empty, so it is no feature");
      continue;
    }
    if (categorical[j] != 0) {
      roles.features.push_back({j, true});
      continue;
    }
    const bool chosen = !choice.features.empty();
    const bool id_name = !chosen && names_an_id(table.names[j]);
    if (!id_name && counts[j].texts > 0) require_words(table, j, counts[j]);
    const Index distinct = id_name || counts[j].texts > 0 ? distinct_cells(table, j) : 0;
    if (id_name || (!chosen && distinct > 2 && 2 * distinct > filled + 2)) {
      if (!roles.id && distinct == table.rows) roles.id = j;
      roles.notes.push_back(
          fmt::format("column {} looks like an id, so it is no feature; to use it, list it under '{}'", name,
                      id_name ? "features" : "categorical"));
      continue;
    }
    if (!chosen && counts[j].texts == 0 && counts_rows(table, j)) {
      roles.notes.push_back("column " + name +
                            " counts the rows but is used as a feature; if it is an id, name it in 'id'");
    }
    roles.features.push_back({j, counts[j].texts > 0});
  }
  return roles;
}

}  // namespace ermine
