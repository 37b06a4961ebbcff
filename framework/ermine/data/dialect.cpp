#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/data/dialect.hpp>
#include <ermine/data/number_spelling.hpp>
#include <ermine/data/records.hpp>

namespace ermine {
namespace {

struct SampleRecord {
  std::vector<std::string> fields;
  Index filled = 0;
  std::size_t start = 0;
  Index lines_before = 0;
};

/// The first records that are not empty, as one separator splits them.
struct Sample {
  char separator = ',';
  bool single_quotes = false;
  std::vector<SampleRecord> records;
  Index width = 1;       ///< the commonest number of fields
  double agreement = 0;  ///< the share of records that have it
};

/// Whether some field starts with a single quote, and each such field ends with one.
bool has_single_quotes(std::string_view text, char separator) {
  if (text.find('\'') == std::string_view::npos) return false;
  bool found = false;
  for (RecordCursor cursor(text, separator, true); !cursor.done();) {
    const std::string_view rest = text.substr(cursor.position() - text.data());
    found = found || rest.substr(std::min(rest.find_first_not_of(' '), rest.size())).starts_with('\'');
    const Index line = cursor.lines();
    cursor.field();
    const bool spans_lines = rest.starts_with('\'') && cursor.lines() > line + (cursor.record_ended() ? 1 : 0);
    if (spans_lines || cursor.fault() != RecordCursor::Fault::none) return false;
  }
  return found;
}

Sample sample_records(std::string_view text, char separator) {
  constexpr std::size_t enough = 200;
  Sample sample{separator, has_single_quotes(text, separator)};
  std::map<Index, Index> widths;
  for (RecordCursor cursor(text, separator, sample.single_quotes);
       !cursor.done() && sample.records.size() < enough;) {
    SampleRecord record{{}, 0, static_cast<std::size_t>(cursor.position() - text.data()), cursor.lines()};
    record.fields = cursor.record();
    record.filled = std::ssize(record.fields) - std::count(record.fields.begin(), record.fields.end(), "");
    if (record.filled == 0) continue;
    ++widths[std::ssize(record.fields)];
    sample.records.push_back(std::move(record));
  }
  for (const auto& [width, count] : widths) {
    const double share = static_cast<double>(count) / static_cast<double>(sample.records.size());
    if (share < sample.agreement) continue;
    sample.width = width;
    sample.agreement = share;
  }
  return sample;
}

/// Whether a field of the last record holds several numbers with blanks between them.
bool has_unsplit_numbers(const Sample& sample) {
  const std::vector<std::string>& fields = sample.records.back().fields;
  return std::any_of(fields.begin(), fields.end(), [](const std::string& field) {
    const std::vector<std::string> words = RecordCursor(field, ' ').record();
    return words.size() > 1 && !parse_spelled(field, '.') && !parse_spelled(field, ',') &&
           std::all_of(words.begin(), words.end(),
                       [](const std::string& word) { return parse_number(word) || means_missing(word); });
  });
}

Sample best_sample(std::string_view text, const std::string& separator) {
  if (!separator.empty()) return sample_records(text, separator[0]);
  // The comma comes last, as it may be a decimal mark, and must then do better than the others to win.
  std::optional<Sample> best;
  for (const char candidate : {'\t', ';', '|', ','}) {
    if (text.find(candidate) == std::string_view::npos) continue;
    Sample sample = sample_records(text, candidate);
    if (sample.width > 1 && (!best || sample.agreement > best->agreement)) best = std::move(sample);
  }
  if (best && !(best->separator == '\t' && has_unsplit_numbers(*best))) return *best;
  Sample blanks = sample_records(text, ' ');
  if (best) return blanks.agreement >= best->agreement ? blanks : *best;
  return blanks.width > 1 && blanks.agreement > 0.5 ? blanks : sample_records(text, '\t');
}

bool reads_as_number(const std::string& text) { return parse_decimal(text, '.') || parse_decimal(text, ','); }

bool holds_words(const SampleRecord& record) {
  return std::any_of(record.fields.begin(), record.fields.end(),
                     [](const std::string& field) { return !means_missing(field) && !reads_as_number(field); });
}

/// The names 0, 1, 2, ... that pandas gives to columns.
bool counts_from_zero(const SampleRecord& record) {
  const Index skipped = record.fields[0].empty() ? 1 : 0;
  for (Index j = skipped; j < std::ssize(record.fields); ++j) {
    if (record.fields[j] != std::to_string(j - skipped)) return false;
  }
  return record.fields.size() > 2;
}

/// A title stands above the header: words in few cells, with a fuller line of words to follow.
Index count_titles(const Sample& sample) {
  // Empty columns, such as a separator at the end of each line makes, do not count.
  const Index full = std::min(sample.width, std::ranges::max(sample.records, {}, &SampleRecord::filled).filled);
  Index titles = 0;
  for (; titles + 1 < std::ssize(sample.records); ++titles) {
    const SampleRecord& record = sample.records[titles];
    const bool comment = record.fields[0].starts_with('#') && std::ssize(record.fields) != sample.width;
    const bool scant = record.filled < full - 1 || (record.filled == 1 && full == 2);
    const bool narrow = std::ssize(record.fields) < sample.width;
    const bool words_follow =
        std::any_of(sample.records.begin() + titles + 1, sample.records.end(), [&](const SampleRecord& later) {
          return later.filled > record.filled &&
                 std::none_of(later.fields.begin(), later.fields.end(), reads_as_number);
        });
    if (!holds_words(record) || !(comment || (words_follow && (scant || narrow)) || (scant && narrow))) break;
  }
  return titles;
}

/// Notes above a table can fill a line as a header does. The header is then the line that names the target.
Index find_header(const Sample& sample, const ReadOptions& options) {
  constexpr Index most_titles = 30;
  const Index titles = count_titles(sample);
  if (options.target.empty() || options.transpose || options.header_lines == 0) return titles;
  const auto is_target = [wanted = lower_case(options.target)](const std::string& field) {
    return lower_case(field) == wanted;
  };
  for (Index place = titles; place < std::min(most_titles, std::ssize(sample.records)); ++place) {
    const std::vector<std::string>& fields = sample.records[place].fields;
    if (std::ranges::any_of(fields, reads_as_number)) break;
    const bool comes_again =
        std::any_of(sample.records.begin() + place + 1, sample.records.end(),
                    [&](const SampleRecord& later) { return std::ranges::any_of(later.fields, is_target); });
    if (std::ranges::any_of(fields, is_target)) return comes_again ? titles : place;
  }
  return titles;
}

/// The cells of column j from one record on.
std::vector<std::string> cells_below(const Sample& sample, Index first, std::size_t j) {
  std::vector<std::string> cells;
  for (auto record = sample.records.begin() + first; record != sample.records.end(); ++record) {
    if (j < record->fields.size() && !means_missing(record->fields[j])) cells.push_back(record->fields[j]);
  }
  return cells;
}

/// NumPy's savetxt writes "# " before the header.
void uncomment_header(Sample& sample) {
  const auto is_comment = [](const SampleRecord& record) { return record.fields[0].starts_with('#'); };
  const auto data = std::find_if_not(sample.records.begin(), sample.records.end(), is_comment);
  if (data == sample.records.begin() || data == sample.records.end()) return;
  if (std::none_of(data->fields.begin(), data->fields.end(), reads_as_number)) return;
  std::vector<std::string>& names = std::prev(data)->fields;
  if (sample.separator == ' ' && names[0] == "#" && std::ssize(names) == sample.width + 1) {
    names.erase(names.begin());
  } else if (std::ssize(names) == sample.width && names[0].starts_with("# ") &&
             !names[0].starts_with("# of ")) {
    names[0].erase(0, 2);
  }
}

/// Whether a line with words in it is a row like those below: it has a number, and each word comes again in its
/// column.
bool is_like_the_rows_below(const Sample& sample, Index place) {
  const std::vector<std::string>& fields = sample.records[place].fields;
  if (std::none_of(fields.begin(), fields.end(), reads_as_number)) return false;
  for (std::size_t j = 0; j < fields.size(); ++j) {
    if (means_missing(fields[j]) || reads_as_number(fields[j])) continue;
    const std::vector<std::string> below = cells_below(sample, place + 1, j);
    if (std::count(below.begin(), below.end(), fields[j]) == 0) return false;
  }
  return true;
}

/// Whether a line under the header belongs to it, as units or a survey's second line do. It has no number, and
/// either two of its words stand above numbers, or its words never come again though those below them repeat.
bool continues_header(const Sample& sample, Index place) {
  constexpr Index fewest_rows = 5;
  constexpr std::size_t rows_a_level = 4;
  if (place + fewest_rows >= std::ssize(sample.records)) return false;
  const std::vector<std::string>& fields = sample.records[place].fields;
  if (std::any_of(fields.begin(), fields.end(), reads_as_number)) return false;
  Index above_numbers = 0;
  Index above_levels = 0;
  bool comes_again = false;
  for (std::size_t j = 0; j < fields.size(); ++j) {
    const std::vector<std::string> below = cells_below(sample, place + 1, j);
    if (means_missing(fields[j]) || below.empty()) continue;
    const std::set<std::string> distinct(below.begin(), below.end());
    comes_again = comes_again || distinct.contains(fields[j]);
    if (std::ranges::all_of(below, reads_as_number)) {
      above_numbers += parse_spelled(fields[j], '.') ? 0 : 1;
    } else if (rows_a_level * distinct.size() <= below.size()) {
      ++above_levels;
    }
  }
  const Index needed = sample.records[place].filled == 1 && above_numbers == 1 && sample.width > 1 ? 1 : 2;
  return above_numbers >= 2 || (!comes_again && above_numbers + above_levels >= needed);
}

Index count_header_lines(const Sample& sample, Index first, bool transposed) {
  constexpr Index most_lines = 3;
  const SampleRecord& top = sample.records[first];
  const bool words = holds_words(top) && !is_like_the_rows_below(sample, first);
  if (!words && !counts_from_zero(top)) return 0;
  Index lines = 1;
  while (!transposed && lines < most_lines && continues_header(sample, first + lines)) ++lines;
  return lines;
}

/// Where the first line leaves a name out or repeats it, the second line tells the columns apart.
void complete_names(std::vector<std::string>& names, const std::vector<std::string>& second) {
  const std::vector<std::string> first = names;
  std::map<std::string, Index> uses;
  for (const std::string& name : first) ++uses[name];
  std::string heading;
  for (std::size_t j = 0; j < std::min(first.size(), second.size()); ++j) {
    if (!first[j].empty()) heading = first[j];
    if (second[j].empty() || (!first[j].empty() && uses[first[j]] == 1)) continue;
    names[j] = heading.empty() ? second[j] : heading + ": " + second[j];
  }
}

/// A mark is the decimal one for sure where it cannot be a thousands mark, as in 0,5 or 1.234,5.
NumberMarks detect_marks(const Sample& sample, Index first_row, const std::string& path) {
  Index points = 0;
  Index commas = 0;
  std::string doubtful;
  for (auto record = sample.records.begin() + first_row; record != sample.records.end(); ++record) {
    for (const std::string& field : record->fields) {
      if (field.find_first_of(".,") == std::string::npos) continue;
      const auto with_point = parse_spelled(field, '.');
      const auto with_comma = parse_spelled(field, ',');
      points += with_point && !with_comma ? 1 : 0;
      commas += with_comma && !with_point ? 1 : 0;
      // Semicolons are used where the comma is the decimal mark, so there a point is in doubt as well.
      const bool in_doubt = with_point && with_comma && (with_point->in_doubt || sample.separator == ';');
      if (in_doubt && doubtful.empty())
        doubtful = fmt::format("{}:{}: {}", path, record->lines_before + 1, in_quotes(field));
    }
  }
  if (sample.separator == ',') return {'.', points > 0};
  if (points + commas == 0 && !doubtful.empty())
    throw InputError("", doubtful + " may hold a decimal mark or a thousands mark", mark_remedy);
  return {commas > points ? ',' : '.', points + commas > 0};
}

}  // namespace

Dialect detect_dialect(std::string_view start, const std::string& path, const ReadOptions& options) {
  to_utf8(start.substr(0, start.find_first_of("\r\n", 4096)), "UTF-8", path);
  Sample sample = best_sample(start, options.separator);
  if (sample.records.empty()) throw InputError(path, "the file is empty", "Check that this is the right file");
  uncomment_header(sample);
  Dialect dialect{sample.separator, sample.single_quotes};
  Index first_row = find_header(sample, options);
  if (first_row > 0) {
    dialect.notes.push_back(
        fmt::format("{}: skipped {} above the table", path, count_of(first_row, "title line")));
  }
  const SampleRecord& top = sample.records[first_row];
  const Index header_lines =
      options.header_lines ? *options.header_lines : count_header_lines(sample, first_row, options.transpose);
  dialect.has_header = header_lines > 0;
  if (dialect.has_header) {
    dialect.names = top.fields;
    if (header_lines > 1 && first_row + 1 < std::ssize(sample.records)) {
      complete_names(dialect.names, sample.records[first_row + 1].fields);
      dialect.notes.push_back(fmt::format(
          "{}: the header has {} lines; --header 1 reads all but the first as rows", path, header_lines));
    }
    first_row = std::min(first_row + header_lines, std::ssize(sample.records));
    // R writes no name above its row names. A separator at the end of every row leaves the same count.
    if (first_row < std::ssize(sample.records) && std::ssize(top.fields) + 1 == sample.width &&
        std::all_of(sample.records.begin() + first_row, sample.records.end(), [&](const SampleRecord& row) {
          return std::ssize(row.fields) == sample.width && !row.fields.back().empty();
        })) {
      dialect.names.insert(dialect.names.begin(), "");
    }
  } else {
    for (std::size_t j = 1; j <= top.fields.size(); ++j) dialect.names.push_back(fmt::format("x{}", j));
    if (sample.width > 1) dialect.notes.push_back(path + " has no header, so its columns are x1, x2, ...");
  }
  std::set<std::string> seen;
  for (const std::string& name : dialect.names) {
    if (!name.empty() && !seen.insert(name).second) {
      throw InputError(fmt::format("{}:{}", path, top.lines_before + 1),
                       "two columns are named " + in_quotes(name),
                       "Rename one; or, if this line is data, add --header false");
    }
  }
  const bool has_rows = first_row < std::ssize(sample.records);
  dialect.data_start = has_rows ? sample.records[first_row].start : start.size();
  dialect.lines_before = has_rows ? sample.records[first_row].lines_before : top.lines_before + 1;
  if (!options.decimal.empty()) {
    dialect.marks.decimal = options.decimal[0];
  } else if (!options.thousands.empty()) {
    dialect.marks.decimal = options.thousands == "." ? ',' : '.';
  } else {
    dialect.marks = detect_marks(sample, first_row, path);
  }
  return dialect;
}

}  // namespace ermine
