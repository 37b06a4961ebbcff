#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ermine {

/// A number as people write it.
struct SpelledNumber {
  double value = 0;       ///< 45% is 0.45
  std::string unit;       ///< "%", a currency, a unit such as "kg", or ""
  bool grouped = false;   ///< whether it has a thousands mark
  bool in_doubt = false;  ///< like 1,234, whose only mark could be a decimal mark too
};

/// Reads a sign (the Unicode minus and an accountant's brackets too), a currency, thousands marks, a percent
/// sign or a unit. Thousands are marked by blanks, apostrophes, or whichever of '.' and ',' is not the decimal
/// mark.
std::optional<SpelledNumber> parse_spelled(std::string_view text, char decimal);

bool is_currency(std::string_view unit);

inline constexpr const char* mark_remedy =
    "Say which with --thousands point, --thousands comma, --decimal point or --decimal comma";

/// Whether it is one to three digits, the mark and three more, with no leading zero: 1.234, or 1,234.
bool could_be_thousands(std::string_view text, char mark);

/// Whether it is all digits, and would lose some as a double: 007, or a number of twenty digits.
bool is_digit_code(std::string_view text);

}  // namespace ermine
