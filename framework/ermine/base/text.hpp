#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ermine/base/api.hpp>

namespace ermine {

ERMINE_API std::string lower_case(std::string_view text);
ERMINE_API std::string_view trim(std::string_view text);

/// Users' text for a terminal: control characters become spaces, and what is too long is cut.
ERMINE_API std::string printable(std::string_view text, std::size_t longest = 80);
ERMINE_API std::string in_quotes(std::string_view text);

/// "a, b, c and 5 more"
ERMINE_API std::string join(const std::vector<std::string>& words, std::size_t most = 8);

/// "1 row", "2 rows"
ERMINE_API std::string count_of(std::int64_t count, const std::string& noun);

/// The shortest text that reads back as the same double.
ERMINE_API std::string number_text(double number);

/// A finite decimal number that fills the whole text: 010 is ten, and 0x10, 1_000 and inf are not numbers.
ERMINE_API std::optional<double> parse_number(std::string_view text);

}  // namespace ermine
