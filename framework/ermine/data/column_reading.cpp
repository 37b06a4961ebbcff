#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/column_reading.hpp>
#include <ermine/data/number_spelling.hpp>
#include <ermine/data/records.hpp>

namespace ermine {
namespace {

bool listed(const std::vector<std::string>& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string_view without_ends(std::string_view word, std::string_view characters) {
  const std::size_t first = word.find_first_not_of(characters);
  if (first == std::string_view::npos) return {};
  return trim(word.substr(first, word.find_last_not_of(characters) + 1 - first));
}

/// Stata's .a to .z, and SAS's .A to .Z.
bool is_tagged_missing(std::string_view word) {
  return word.size() == 2 && word[0] == '.' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
}

std::vector<double> as_numbers(const Table& table, Index j, const ColumnCells& column,
                               const ColumnReading& reading) {
  std::vector<double> of_words;
  for (const Word& word : column.words)
    of_words.push_back(reading.number(table, word.first_row, j, table.cell(word.first_row, j)));
  std::vector<double> values = column.cells;
  for (Index i = 0; i < table.rows; ++i) {
    if (is_text(values[i])) {
      values[i] = of_words[text_index(values[i])];
    } else if (!reading.unit.empty() || std::isinf(values[i])) {
      values[i] = reading.number(table, i, j, values[i]);
    }
  }
  return values;
}

std::vector<double> as_times(const Table& table, Index j, const ColumnCells& column,
                             const ColumnReading& reading) {
  const DateOrder order = settle_date_order(table, j, column, reading.date_order);
  const bool dated = reading.kind == ColumnKind::time;
  const auto read = [&](std::string_view text, Index i) {
    const std::optional<SpelledTime> time = parse_time(text, order);
    if (time && time->has_date == dated) return time->value;
    throw InputError(table.where(i, j),
                     fmt::format("{} is not a {}, as the column's other cells are", in_quotes(text),
                                 dated ? "date" : "time"),
                     "Mend it, declare it with --missing, or list the column under --categorical or --drop");
  };
  std::vector<double> of_words;
  for (const Word& word : column.words) of_words.push_back(read(word.text, word.first_row));
  std::vector<double> values = column.cells;
  for (Index i = 0; i < table.rows; ++i) {
    if (is_missing(values[i])) continue;
    values[i] = is_text(values[i]) ? of_words[text_index(values[i])] : read(number_text(values[i]), i);
  }
  return values;
}

ColumnValues as_levels(const ColumnCells& column, const ColumnReading& reading) {
  // Every distinct cell has a place: the words first, and then the numbers.
  const std::vector<double> numbers = column.distinct_numbers();
  std::vector<std::string> spellings;
  for (const Word& word : column.words) spellings.emplace_back(word.text);
  for (const double number : numbers) spellings.push_back(number_text(number));
  ColumnValues read{column.cells};
  std::vector<Index> counts(spellings.size());
  for (double& cell : read.values) {
    if (is_missing(cell)) continue;
    const Index place = is_text(cell)
                            ? text_index(cell)
                            : std::ssize(column.words) +
                                  (std::lower_bound(numbers.begin(), numbers.end(), cell) - numbers.begin());
    ++counts[place];
    cell = static_cast<double>(place);
  }

  std::vector<std::string> keys;
  for (const std::string& spelling : spellings) keys.push_back(reading.level_key(spelling));
  std::vector<Index> order = index_range(std::ssize(keys));
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    if (keys[a] != keys[b]) return sorts_before(keys[a], keys[b]);
    return std::tie(counts[b], spellings[a]) < std::tie(counts[a], spellings[b]);
  });
  std::vector<double> level_of(keys.size());
  for (const Index place : order) {
    if (read.levels.empty() || read.levels.back().key != keys[place])
      read.levels.push_back({keys[place], spellings[place]});
    level_of[place] = static_cast<double>(read.levels.size() - 1);
  }
  for (double& value : read.values) {
    if (!std::isnan(value)) value = level_of[static_cast<std::size_t>(value)];
  }
  return read;
}

}  // namespace

std::string_view ColumnReading::stripped(std::string_view word) const {
  return strip.empty() ? word : without_ends(word, strip);
}

bool ColumnReading::means_missing(std::string_view word) const {
  if (listed(missing, word)) return true;
  return !listed(not_missing, word) && (ermine::means_missing(word) || is_tagged_missing(word));
}

std::string ColumnReading::level_key(std::string_view word) const {
  if (is_digit_code(word))
    return std::string(word.substr(std::min(word.find_first_not_of('0'), word.size() - 1)));
  // A code such as 1E5 is not the number 100000.
  const auto number = word.find('E') == std::string_view::npos ? parse_number(word) : std::nullopt;
  if (number) return number_text(*number);
  std::string key = keep_case ? std::string(word) : lower_case(word);
  constexpr std::string_view no_break_space = "\u00A0";
  for (std::size_t at = 0; (at = key.find(no_break_space, at)) != std::string::npos;)
    key.replace(at, no_break_space.size(), " ");
  return std::string(trim(key));
}

double ColumnReading::number(const Table& table, Index i, Index j, double cell) const {
  if (is_missing(cell) || (is_text(cell) && means_missing(table.word(i, cell)))) return undefined;
  const auto refuse = [&](const std::string& what, const std::string& remedy) {
    throw InputError(table.where(i, j), in_quotes(table.text(i, cell)) + " " + what, remedy);
  };
  std::optional<SpelledNumber> spelled =
      is_text(cell) ? parse_spelled(table.word(i, cell), table.marks.decimal) : SpelledNumber{cell};
  if (!spelled || std::isinf(cell))
    refuse("is not a finite number", "Mend it, leave the cell empty, or declare it with --missing");
  if (spelled->in_doubt && !table.marks.settled && !marks_settled)
    refuse("may hold a decimal mark or a thousands mark", mark_remedy);
  // A workbook shows a unit by its format, and nobody writes a currency in every cell.
  const bool may_be_bare = spelled->value == 0 || (table.typed && !is_text(cell)) || is_currency(unit);
  if (spelled->unit != unit && !(spelled->unit.empty() && may_be_bare)) {
    refuse(unit.empty() ? "has a unit, and the column's training cells have none"
                        : "is not in " + in_quotes(unit) + ", as the column's training cells are",
           "Write all of the column in one unit");
  }
  return spelled->value;
}

ColumnCells::ColumnCells(const Table& table, Index j, const ColumnReading& reading) : cells(table.column(j)) {
  std::vector<double> missing_numbers;
  for (const std::string& code : reading.missing) {
    if (const auto number = parse_number(code)) missing_numbers.push_back(*number);
  }
  std::unordered_map<std::string_view, double> known;
  const auto look_up = [&](std::string_view typed, Index i) {
    const std::string_view text = reading.stripped(typed);
    if (reading.means_missing(typed) || reading.means_missing(text)) return undefined;
    const auto [entry, is_new] = known.try_emplace(text, text_cell(std::ssize(words)));
    if (is_new) words.push_back({text, 0, i});
    return entry->second;
  };
  // A table stores a word once for many rows, so most cells are known by its address, with no hashing.
  struct Recent {
    const char* address = nullptr;
    double cell = 0;
  };
  std::array<Recent, 256> recent;
  for (Index i = 0; i < table.rows; ++i) {
    double& cell = cells[i];
    if (is_text(cell)) {
      const std::string_view text = table.word(i, cell);
      Recent& slot = recent[text_index(cell) % recent.size()];
      if (slot.address != text.data()) slot = {text.data(), look_up(text, i)};
      cell = slot.cell;
    } else if (std::count(missing_numbers.begin(), missing_numbers.end(), cell) > 0) {
      cell = undefined;
    }
    if (is_text(cell)) {
      ++words[text_index(cell)].count;
    } else {
      ++(std::isnan(cell) ? missing : numbers);
    }
  }
}

std::vector<double> ColumnCells::distinct_numbers() const {
  std::vector<double> distinct;
  std::copy_if(cells.begin(), cells.end(), std::back_inserter(distinct),
               [](double cell) { return !std::isnan(cell); });
  if (!std::is_sorted(distinct.begin(), distinct.end())) std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return distinct;
}

bool sorts_before(const std::string& a, const std::string& b) {
  const double first = parse_number(a).value_or(infinity);
  const double second = parse_number(b).value_or(infinity);
  return first != second ? first < second : a < b;
}

ColumnValues read_column(const Table& table, Index j, const ColumnReading& reading) {
  const ColumnCells column(table, j, reading);
  if (reading.kind == ColumnKind::number) return {as_numbers(table, j, column, reading)};
  if (reading.kind == ColumnKind::time || reading.kind == ColumnKind::clock)
    return {as_times(table, j, column, reading)};
  return as_levels(column, reading);
}

DateOrder settle_date_order(const Table& table, Index j, const ColumnCells& column, DateOrder known) {
  if (known != DateOrder::unknown) return known;
  const Word* example = nullptr;
  std::map<DateOrder, Index> readable;
  bool differ = false;
  for (const Word& word : column.words) {
    std::optional<double> earlier;
    for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first, DateOrder::year_first}) {
      // A year of two digits comes first only between dashes.
      if (order == DateOrder::year_first && word.text.find('-') != 2) break;
      const std::optional<SpelledTime> time = parse_time(word.text, order);
      if (!time) continue;
      if (!time->needs_order) break;
      ++readable[order];
      if (!differ && earlier && *earlier != time->value) example = &word;
      differ = example != nullptr;
      earlier = time->value;
    }
  }
  if (readable.empty()) return known;
  const auto best = std::max_element(readable.begin(), readable.end(),
                                     [](const auto& a, const auto& b) { return a.second < b.second; });
  const Index rivals = std::count_if(readable.begin(), readable.end(),
                                     [&](const auto& one) { return one.second == best->second; });
  if (rivals == 1 || !differ) return best->first;
  throw InputError(
      table.where(example->first_row, j),
      "in " + in_quotes(example->text) +
          " and the column's other dates, it is not clear which part is the day and which the month",
      "Say which comes first with --dates dmy, --dates mdy or --dates ymd");
}

std::string near_match_remedy(const std::string& text, const std::vector<Level>& known,
                              const ColumnReading& reading) {
  constexpr std::string_view punctuation = ".,;:*'\"";
  const std::string core = reading.level_key(without_ends(text, punctuation));
  for (const Level& level : known) {
    if (reading.level_key(without_ends(level.spelling, punctuation)) != core) continue;
    std::string extra;
    for (const char mark : punctuation) {
      if (std::ranges::count(text, mark) != std::ranges::count(level.spelling, mark)) extra += mark;
    }
    return fmt::format("If it is the same as {}, take the punctuation off with --strip {}",
                       in_quotes(level.spelling), extra == "'" ? "\"'\"" : in_quotes(extra));
  }
  return "";
}

}  // namespace ermine
