#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ermine/base/array.hpp>

namespace ermine {

/// Walks delimited text field by field. Quotes follow RFC 4180; lines end in LF, CRLF or CR; a separator of ' '
/// stands for any run of blanks.
class RecordCursor {
 public:
  enum class Fault { none, quote_never_closed, text_after_quote };

  RecordCursor(std::string_view text, char separator)
      : at_(text.data()), end_(text.data() + text.size()), separator_(separator) {}

  [[nodiscard]] bool done() const { return at_ == end_; }
  [[nodiscard]] const char* position() const { return at_; }
  /// Line ends passed so far.
  [[nodiscard]] Index lines() const { return lines_; }
  /// Whether the field just read was the last of its record.
  [[nodiscard]] bool record_ended() const { return record_ended_; }
  [[nodiscard]] Fault fault() const { return fault_; }

  /// Reads the next field if it is a plain finite number; else leaves it unread.
  bool plain_number(double& number);
  /// The next field, unquoted and trimmed. It lasts until the next call.
  std::string_view field();
  std::vector<std::string> record();

 private:
  [[nodiscard]] bool at_delimiter(const char* at) const;
  void skip_blanks();
  void pass_delimiter();
  void read_quoted();

  const char* at_;
  const char* end_;
  char separator_;
  Index lines_ = 0;
  bool record_ended_ = false;
  Fault fault_ = Fault::none;
  std::string unquoted_;
};

/// The length of the whole records at the start of `text`, of which more may follow.
std::size_t whole_records(std::string_view text, char separator);

/// A number whose decimal mark is '.' or ','.
std::optional<double> parse_decimal(std::string_view text, char mark);

/// Whether a cell's text stands for a missing value: nothing, NA, NaN, N/A, #N/A, null or ?.
bool means_missing(std::string_view text);

}  // namespace ermine
