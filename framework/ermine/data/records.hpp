#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ermine/base/array.hpp>

namespace ermine {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Walks delimited text field by field. Quotes follow RFC 4180; lines end in LF, CRLF or CR; a separator of ' '
/// stands for any run of blanks.
class RecordCursor {
 public:
  enum class Fault { none, quote_never_closed, text_after_quote };

  /// With `single_quotes`, a field may be in those as well as in double ones.
  RecordCursor(std::string_view text, char separator, bool single_quotes = false)
      : at_(text.data()),
        end_(text.data() + text.size()),
        separator_(separator),
        single_quotes_(single_quotes) {}

  [[nodiscard]] bool done() const { return at_ == end_; }
  [[nodiscard]] const char* position() const { return at_; }
  /// Line ends passed so far.
  [[nodiscard]] Index lines() const { return lines_; }
  /// Whether the field just read was the last of its record.
  [[nodiscard]] bool record_ended() const { return record_ended_; }
  [[nodiscard]] Fault fault() const { return fault_; }

  /// Reads the next field if it is a plain finite number and no code such as 007; else leaves it unread.
  bool plain_number(double& number);
  /// The same for a number of at most 15 characters with no exponent, and quicker.
  bool short_number(double& number, bool whole_only);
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
  bool single_quotes_;
  Index lines_ = 0;
  bool record_ended_ = false;
  bool last_was_long_ = false;  ///< a file with one long number mostly has others
  Fault fault_ = Fault::none;
  std::string unquoted_;
};

/// The length of the whole records at the start of `text`, of which more may follow.
std::size_t whole_records(std::string_view text, char separator, bool single_quotes);

/// A number whose decimal mark is '.' or ','.
std::optional<double> parse_decimal(std::string_view text, char mark);

/// Whether a cell's text stands for a missing value: nothing, NA, NaN, N/A, null, ?, a point, or a
/// spreadsheet's error such as #DIV/0!.
bool means_missing(std::string_view text);

}  // namespace ermine
