#include <algorithm>

#include <ermine/base/text.hpp>
#include <ermine/data/number_spelling.hpp>
#include <ermine/data/records.hpp>
#include <ermine/data/table.hpp>

namespace ermine {
namespace {

constexpr std::string_view currencies[] = {"$",  "€",   "£",   "¥",   "₹",   "₩",   "₽", "US$", "R$",  "A$",
                                           "C$", "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "CNY"};
constexpr std::size_t longest_spelling = 48;
constexpr std::size_t longest_unit = 8;

/// With ASCII in place of the typographer's minus, dash, apostrophe and blanks.
std::string plainly(std::string_view text) {
  constexpr std::pair<std::string_view, char> twins[] = {{"\u2212", '-'}, {"\u2013", '-'}, {"\u2019", '\''},
                                                         {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2009", ' '}};
  std::string plain(text);
  if (std::none_of(text.begin(), text.end(), [](unsigned char byte) { return byte > 127; })) return plain;
  for (const auto& [fancy, twin] : twins) {
    for (std::size_t at = 0; (at = plain.find(fancy, at)) != std::string::npos;)
      plain.replace(at, fancy.size(), 1, twin);
  }
  return plain;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

/// The digits of 1,234,567, or of India's 12,34,567; nothing if the groups are of another size.
std::optional<std::string> without_marks(std::string_view whole, char mark) {
  std::size_t end = whole.find(mark);
  if (end == 0 || end > 3 || whole[0] == '0') return std::nullopt;
  std::string digits(whole.substr(0, end));
  while (end != std::string_view::npos) {
    const std::size_t start = end + 1;
    end = whole.find(mark, start);
    const std::string_view group = whole.substr(start, end - start);
    const bool indian = mark == ',' && group.size() == 2 && end != std::string_view::npos;
    if (group.size() != 3 && !indian) return std::nullopt;
    digits += group;
  }
  return digits;
}

/// After a blank, any short word is a unit. Without one, only a known unit is, since 13T and 2b are codes.
bool is_unit(std::string_view suffix, bool spaced) {
  constexpr std::string_view known[] = {"kg", "mg",  "g",  "lb",  "lbs", "oz", "km", "m",
                                        "cm", "mm",  "ft", "in",  "ml",  "mL", "ms", "min",
                                        "yr", "yrs", "cc", "mph", "GB",  "MB", "°C", "°F"};
  if (!spaced) return std::ranges::count(known, suffix) > 0;
  const auto first = static_cast<unsigned char>(suffix[0]);
  return suffix.size() <= longest_unit && std::ranges::none_of(suffix, is_digit) &&
         (std::isalpha(first) != 0 || first > 127);
}

}  // namespace

std::optional<SpelledNumber> parse_spelled(std::string_view text, char decimal) {
  if (text.size() > longest_spelling || std::none_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  const std::string plain = plainly(text);
  std::string_view rest = trim(plain);
  SpelledNumber number;
  int minuses = take(rest, "-") ? 1 : 0;
  if (minuses == 0) take(rest, "+");
  const auto take_brackets = [&] {
    if (!rest.ends_with(')') || !take(rest, "(")) return;
    rest = trim(rest.substr(0, rest.size() - 1));
    ++minuses;
  };
  take_brackets();
  for (const std::string_view currency : currencies) {
    if (number.unit.empty() && take(rest, currency)) number.unit = currency;
  }
  take_brackets();
  if (!number.unit.empty() && take(rest, "-")) ++minuses;
  if (rest.empty() || !(is_digit(rest[0]) || rest[0] == decimal)) return std::nullopt;

  const std::size_t end = rest.find_last_of("0123456789") + 1;
  std::string body(rest.substr(0, end));
  std::string_view suffix = trim(rest.substr(end));
  const bool spaced = rest.substr(end).starts_with(' ');
  if (take(suffix, "-")) ++minuses;
  if (!suffix.empty()) {
    const bool known = suffix == "%" || is_currency(suffix);
    if (!number.unit.empty() || !(known || is_unit(suffix, spaced))) return std::nullopt;
    number.unit = suffix;
  }

  const char other = decimal == '.' ? ',' : '.';
  const std::string whole = body.substr(0, body.find(decimal));
  if (const std::size_t mark = whole.find_first_of(std::string{other, ' ', '\''}); mark != std::string::npos) {
    const auto digits = without_marks(whole, whole[mark]);
    if (!digits) return std::nullopt;
    number.grouped = true;
    number.in_doubt = could_be_thousands(body, other);
    body.replace(0, whole.size(), *digits);
  }
  if (number.unit == "%") body += "e-2";  // rounds once, where a division would round twice
  const auto value = parse_decimal(body, decimal);
  if (!value || minuses > 1) return std::nullopt;
  number.value = minuses == 1 ? -*value : *value;
  return number;
}

bool is_currency(std::string_view unit) { return std::ranges::count(currencies, unit) > 0; }

bool could_be_thousands(std::string_view text, char mark) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text.size() == at + 4 && text[0] != '0' &&
         std::count_if(text.begin(), text.end(), is_digit) == std::ssize(text) - 1;
}

bool is_digit_code(std::string_view text) {
  return text.size() > 1 && (text[0] == '0' || text.size() > most_exact_digits) &&
         std::all_of(text.begin(), text.end(), is_digit);
}

}  // namespace ermine
