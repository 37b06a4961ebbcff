#include <algorithm>
#include <charconv>
#include <cmath>

#include <ermine/base/text.hpp>
#include <ermine/data/number_spelling.hpp>
#include <ermine/data/records.hpp>
#include <ermine/data/table.hpp>

namespace ermine {

bool RecordCursor::at_delimiter(const char* at) const {
  return at == end_ || *at == separator_ || *at == '\n' || *at == '\r' || (separator_ == ' ' && *at == '\t');
}

void RecordCursor::skip_blanks() {
  while (at_ != end_ && (*at_ == ' ' || (*at_ == '\t' && separator_ != '\t'))) ++at_;
}

void RecordCursor::pass_delimiter() {
  if (separator_ == ' ') skip_blanks();
  record_ended_ = at_ == end_ || *at_ == '\n' || *at_ == '\r';
  if (!record_ended_) {
    if (separator_ != ' ') ++at_;
  } else if (at_ != end_) {
    at_ += *at_ == '\r' && at_ + 1 != end_ && at_[1] == '\n' ? 2 : 1;
    ++lines_;
  }
}

/// Up to 15 digits and a power of ten are both exact as doubles, so one division rounds correctly (Clinger
/// 1990).
bool RecordCursor::short_number(double& number, bool whole_only) {
  constexpr double powers_of_ten[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool negative = at_ != end_ && *at_ == '-';
  const char* first = at_ + (negative ? 1 : 0);
  const char* limit = first + std::min<Index>(end_ - first, most_exact_digits);
  const char* next = first;
  std::int64_t digits = 0;
  for (; next != limit && is_digit(*next); ++next) digits = 10 * digits + (*next - '0');
  if (next == first || (*first == '0' && next - first > 1)) return false;
  Index decimals = 0;
  if (next != limit && *next == '.' && !whole_only) {
    for (++next; next != limit && is_digit(*next); ++next, ++decimals) digits = 10 * digits + (*next - '0');
  }
  if (!at_delimiter(next)) return false;
  number = static_cast<double>(negative ? -digits : digits) / powers_of_ten[decimals];
  at_ = next;
  pass_delimiter();
  return true;
}

bool RecordCursor::plain_number(double& number) {
  if (at_ == end_ || !(is_digit(*at_) || *at_ == '-')) return false;
  if (!last_was_long_ && short_number(number, false)) return true;
  const auto [after, error] = std::from_chars(at_, end_, number);
  if (error != std::errc() || !at_delimiter(after) || !std::isfinite(number)) return false;
  const std::string_view text(at_, after - at_);
  if (*at_ != '-' && text.size() > 1 && text[1] != '.' && is_digit_code(text)) return false;
  last_was_long_ = text.size() > most_exact_digits;
  at_ = after;
  pass_delimiter();
  return true;
}

void RecordCursor::read_quoted() {
  unquoted_.clear();
  const char quote = *at_;
  for (++at_; at_ != end_; ++at_) {
    if (*at_ == quote && (++at_ == end_ || *at_ != quote)) {
      if (separator_ != ' ') skip_blanks();
      if (!at_delimiter(at_)) fault_ = Fault::text_after_quote;
      return;
    }
    lines_ += *at_ == '\n' ? 1 : 0;
    unquoted_ += *at_;
  }
  fault_ = Fault::quote_never_closed;
}

std::string_view RecordCursor::field() {
  skip_blanks();
  const bool is_quoted = at_ != end_ && (*at_ == '"' || (single_quotes_ && *at_ == '\''));
  if (is_quoted) read_quoted();
  const char* start = at_;
  while (!at_delimiter(at_)) ++at_;
  const std::string_view content = is_quoted ? unquoted_ : std::string_view(start, at_ - start);
  pass_delimiter();
  return trim(content);
}

std::vector<std::string> RecordCursor::record() {
  std::vector<std::string> fields;
  do {
    fields.emplace_back(field());
  } while (!record_ended_);
  return fields;
}

std::size_t whole_records(std::string_view text, char separator, bool single_quotes) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // its LF may follow
  text = text.substr(0, text.find_last_of("\r\n") + 1);
  if (!single_quotes && text.find('"') == std::string_view::npos) return text.size();
  std::size_t length = 0;
  for (RecordCursor cursor(text, separator, single_quotes); !cursor.done();) {
    cursor.field();
    if (cursor.fault() == RecordCursor::Fault::quote_never_closed) break;
    if (cursor.record_ended()) length = cursor.position() - text.data();
  }
  return length;
}

std::optional<double> parse_decimal(std::string_view text, char mark) {
  if (mark == '.') return parse_number(text);
  if (text.find('.') != std::string_view::npos) return std::nullopt;
  std::string dotted(text);
  std::replace(dotted.begin(), dotted.end(), mark, '.');
  return parse_number(dotted);
}

bool means_missing(std::string_view text) {
  constexpr std::string_view words[] = {"",        "na",    "nan",   "n/a",    "n.a.",  "<na>",
                                        "null",    "?",     ".",     "\\n",    "#n/a",  "#div/0!",
                                        "#value!", "#ref!", "#num!", "#null!", "#name?"};
  if (text == "NaT") return true;  // pandas' missing time; Nat is a name
  constexpr std::size_t longest = 7;
  return text.size() <= longest && std::count(std::begin(words), std::end(words), lower_case(text)) > 0;
}

}  // namespace ermine
