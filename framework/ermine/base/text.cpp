#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include <ermine/base/text.hpp>

namespace ermine {
namespace {

/// A user's text is cut to this length in a message, so that the rest of the message stays in view.
constexpr int longest_quoted = 200;

/// Whether a terminal would obey this letter in place of showing it: a control character, a line or paragraph
/// separator, or one of the marks that Unicode lists as Bidi_Control, which reorder the text around them.
bool steers_terminal(char32_t letter) {
  const bool control = letter < 0x20 || (letter >= 0x7F && letter <= 0x9F);
  const bool separator = letter == 0x2028 || letter == 0x2029;
  const bool reorders = letter == 0x061C || letter == 0x200E || letter == 0x200F ||
                        (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
  return control || separator || reorders;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

std::string printable(std::string_view text, std::size_t longest) {
  namespace utf = boost::locale::utf;
  std::string shown;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    const bool is_letter = letter != utf::illegal && letter != utf::incomplete;
    if (!is_letter) next = start + 1;
    if (static_cast<std::size_t>(next - text.begin()) > longest) return shown + "...";
    if (is_letter && !steers_terminal(letter)) {
      shown.append(start, next);
    } else {
      shown += is_letter ? ' ' : '?';
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) { return "'" + printable(text, longest_quoted) + "'"; }

std::string join(const std::vector<std::string>& words, std::size_t most) {
  std::string joined;
  for (std::size_t i = 0; i < std::min(most, words.size()); ++i) {
    joined += (i > 0 ? ", " : "") + printable(words[i], longest_quoted);
  }
  return words.size() > most ? fmt::format("{} and {} more", joined, words.size() - most) : joined;
}

std::string count_of(std::int64_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string number_text(double number) { return fmt::format("{}", number + 0.0); }  // + 0.0 turns -0 into 0

std::optional<double> parse_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace ermine
