#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include <ermine/base/text.hpp>

namespace ermine {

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
  std::size_t end = std::min(longest, text.size());
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) --end;  // not inside a UTF-8 letter
  std::string shown(text.substr(0, end));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return end < text.size() ? shown + "..." : shown;
}

std::string in_quotes(std::string_view text) { return "'" + printable(text, 200) + "'"; }

std::string join(const std::vector<std::string>& words, std::size_t most) {
  std::string joined;
  for (std::size_t i = 0; i < std::min(most, words.size()); ++i) {
    joined += (i > 0 ? ", " : "") + printable(words[i], 200);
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
