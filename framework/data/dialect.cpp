#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/data/dialect.hpp>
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
  std::vector<SampleRecord> records;
  Index width = 1;       ///< the commonest number of fields
  double agreement = 0;  ///< the share of records that have it
};

Sample sample_records(std::string_view text, char separator) {
  constexpr std::size_t enough = 200;
  Sample sample{separator};
  std::map<Index, Index> widths;
  for (RecordCursor cursor(text, separator); !cursor.done() && sample.records.size() < enough;) {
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

Sample best_sample(std::string_view text, const std::string& separator) {
  if (!separator.empty()) return sample_records(text, separator[0]);
  // The comma comes last, as it may be a decimal mark, and must then do better than the others to win.
  std::optional<Sample> best;
  for (const char candidate : {'\t', ';', '|', ','}) {
    if (text.find(candidate) == std::string_view::npos) continue;
    Sample sample = sample_records(text, candidate);
    if (sample.width > 1 && (!best || sample.agreement > best->agreement)) best = std::move(sample);
  }
  if (best) return *best;
  Sample blanks = sample_records(text, ' ');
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
  Index titles = 0;
  for (; titles + 1 < std::ssize(sample.records); ++titles) {
    const SampleRecord& record = sample.records[titles];
    const bool comment = record.fields[0].starts_with('#') && std::ssize(record.fields) != sample.width;
    const bool scant = record.filled < sample.width - 1 || (record.filled == 1 && sample.width == 2);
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

/// Like 1,234: a decimal comma, or a thousands separator?
bool could_be_thousands(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.size() == comma + 4 && number[0] != '0';
}

char detect_decimal(const Sample& sample, Index first_row, const std::string& path) {
  if (sample.separator == ',') return '.';
  std::string doubtful;
  Index dots = 0;
  Index commas = 0;
  for (auto record = sample.records.begin() + first_row; record != sample.records.end(); ++record) {
    for (const std::string& field : record->fields) {
      if (field.find('.') != std::string::npos && parse_number(field)) ++dots;
      if (field.find(',') == std::string::npos || !parse_decimal(field, ',')) continue;
      if (!could_be_thousands(field)) ++commas;
      if (doubtful.empty())
        doubtful = fmt::format("{}:{}: {}", path, record->lines_before + 1, in_quotes(field));
    }
  }
  if (commas == 0 && dots == 0 && !doubtful.empty()) {
    throw InputError("", doubtful + " may hold a decimal comma or a thousands separator",
                     "Set 'decimal' to comma, or save the file without thousands separators");
  }
  return commas > dots ? ',' : '.';
}

}  // namespace

Dialect detect_dialect(std::string_view start, const std::string& path, const ReadOptions& options) {
  to_utf8(start.substr(0, start.find_first_of("\r\n", 4096)), "UTF-8", path);
  const Sample sample = best_sample(start, options.separator);
  if (sample.records.empty()) throw InputError(path, "the file is empty", "Check that this is the right file");
  Dialect dialect{sample.separator};
  Index first_row = count_titles(sample);
  if (first_row > 0) {
    dialect.notes.push_back(
        fmt::format("{}: skipped {} above the table", path, count_of(first_row, "title line")));
  }
  const SampleRecord& top = sample.records[first_row];
  if (options.header.value_or(holds_words(top) || counts_from_zero(top))) {
    dialect.names = top.fields;
    // R writes no name above its row names. A separator at the end of every row leaves the same count.
    if (++first_row < std::ssize(sample.records) && std::ssize(top.fields) + 1 == sample.width &&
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
                       "Rename one; or, if this line is data, set 'header' to false");
    }
  }
  const bool has_rows = first_row < std::ssize(sample.records);
  dialect.data_start = has_rows ? sample.records[first_row].start : start.size();
  dialect.lines_before = has_rows ? sample.records[first_row].lines_before : top.lines_before + 1;
  dialect.decimal = options.decimal.empty() ? detect_decimal(sample, first_row, path) : options.decimal[0];
  return dialect;
}

}  // namespace ermine
