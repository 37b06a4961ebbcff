#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/data/records.hpp>
#include <ermine/data/time_spelling.hpp>

namespace ermine {
namespace {

constexpr std::string_view months[] = {"january", "february", "march",     "april",   "may",      "june",
                                       "july",    "august",   "september", "october", "november", "december"};
constexpr std::string_view weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                         "friday", "saturday", "sunday"};
constexpr std::string_view fillers[] = {"t", "st", "nd", "rd", "th", "of", "at"};
constexpr std::size_t longest_time = 64;
// Outside these years, digits that are laid out like a date are more likely a code.
constexpr int earliest_year = 1500;
constexpr int latest_year = 2300;
constexpr int first_short_year = 69;

struct Digits {
  int value = 0;
  std::size_t count = 0;
};

Digits take_digits(std::string_view& text) {
  constexpr std::size_t most = 9;  // that fit in an int
  Digits digits;
  for (; !text.empty() && is_digit(text[0]) && digits.count < most; text.remove_prefix(1)) {
    digits.value = 10 * digits.value + (text[0] - '0');
    ++digits.count;
  }
  return digits;
}

bool take_word(std::string_view& text, std::string_view prefix) {
  if (!trim(text).starts_with(prefix)) return false;
  text = trim(text).substr(prefix.size());
  return true;
}

/// From 1, of the name that `word` begins with three letters or more; 0 if there is none.
template <std::size_t count>
int number_of_name(std::string_view word, const std::string_view (&names)[count]) {
  for (std::size_t k = 0; k < count && word.size() >= 3; ++k) {
    if (names[k].starts_with(word)) return static_cast<int>(k) + 1;
  }
  return 0;
}

/// Takes a zone from the start of `text`, and gives the seconds by which it is ahead of UTC.
double take_zone(std::string_view& text) {
  for (const char* name : {"z", "utc", "gmt"}) take_word(text, name);
  const bool ahead = take_word(text, "+");
  if (!ahead && !take_word(text, "-")) return 0;
  const Digits first = take_digits(text);
  int minutes = first.count > 2 ? first.value / 100 * 60 + first.value % 100 : first.value * 60;
  if (first.count <= 2 && take_word(text, ":")) minutes += take_digits(text).value;
  return (ahead ? 60.0 : -60.0) * minutes;
}

/// Takes h:mm, with any seconds and AM or PM, from the start of `text`, and gives it in seconds.
std::optional<double> take_clock(std::string_view& text) {
  Digits hours = take_digits(text);
  if (hours.count == 0 || hours.count > 3 || !take_word(text, ":")) return std::nullopt;
  const Digits minutes = take_digits(text);
  double seconds = 0;
  if (take_word(text, ":")) {
    const std::string_view field = text.substr(0, text.find_first_not_of("0123456789."));
    seconds = parse_number(field).value_or(-1);
    text.remove_prefix(field.size());
  }
  if (minutes.count != 2 || minutes.value > 59 || seconds < 0 || seconds >= 61) return std::nullopt;
  const bool afternoon = take_word(text, "pm") || take_word(text, "p.m.");
  if (afternoon || take_word(text, "am") || take_word(text, "a.m.")) {
    if (hours.value > 12) return std::nullopt;
    hours.value = hours.value % 12 + (afternoon ? 12 : 0);
  }
  return 3600.0 * hours.value + 60 * minutes.value + seconds;
}

/// Where the hours of a time begin. SAS puts a colon between the year and the hours.
std::size_t clock_start(std::string_view text) {
  for (std::size_t colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    std::size_t start = colon;
    while (start > 0 && is_digit(text[start - 1])) --start;
    if (colon - start < 4) return start;
  }
  return std::string_view::npos;
}

struct DateParts {
  std::vector<Digits> numbers;
  int named_month = 0;
  std::string joints;  ///< the character after each number
};

std::optional<DateParts> split_date(std::string_view text) {
  DateParts parts;
  while (!text.empty()) {
    if (is_digit(text[0])) {
      parts.numbers.push_back(take_digits(text));
      parts.joints += text.empty() ? ' ' : text[0];
      continue;
    }
    const std::string_view word = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    if (word.empty() && std::string_view(" -/.,:").find(text[0]) == std::string_view::npos) return std::nullopt;
    text.remove_prefix(std::max<std::size_t>(1, word.size()));
    const bool filler = !parts.numbers.empty() && std::count(std::begin(fillers), std::end(fillers), word) > 0;
    if (word.empty() || filler || number_of_name(word, weekdays) > 0) continue;
    if (parts.named_month > 0) return std::nullopt;
    parts.named_month = number_of_name(word, months);
    if (parts.named_month == 0) return std::nullopt;
  }
  return parts;
}

std::optional<SpelledTime> date_of(Digits year, Digits month, Digits day, SpelledTime time = {}) {
  time.short_year = year.count == 2;
  if (time.short_year) year.value += year.value < first_short_year ? 2000 : 1900;
  if (year.value < earliest_year || year.value > latest_year || month.count > 2 || day.count > 2)
    return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(year.value), std::chrono::month(month.value),
                                         std::chrono::day(day.value)};
  if (!date.ok()) return std::nullopt;
  time.value = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return time;
}

std::optional<SpelledTime> month_of(Digits year, Digits month) {
  return year.count == 4 ? date_of(year, month, {1, 1}, {.has_day = false}) : std::nullopt;
}

std::optional<SpelledTime> parse_date(std::string_view text, DateOrder order) {
  const std::optional<DateParts> parts = split_date(text);
  if (!parts || parts->numbers.empty()) return std::nullopt;
  const std::vector<Digits>& n = parts->numbers;
  const bool starts_with_year = n[0].count == 4;
  if (const Digits month{parts->named_month, 2}; month.value > 0) {
    if (n.size() == 1) return month_of(n[0], month);
    if (n.size() > 2) return std::nullopt;
    return starts_with_year ? date_of(n[0], month, n[1]) : date_of(n[1], month, n[0]);
  }
  if (n.size() == 1 && n[0].count == 8)
    return date_of({n[0].value / 10000, 4}, {n[0].value / 100 % 100, 2}, {n[0].value % 100, 2});
  const char joint = parts->joints[0];
  if (n.size() == 2 && (joint == '-' || joint == '/'))
    return starts_with_year ? month_of(n[0], n[1]) : month_of(n[1], n[0]);
  if (n.size() != 3 || parts->joints[1] != joint ||
      std::string_view("-/.").find(joint) == std::string_view::npos)
    return std::nullopt;
  if (starts_with_year) return date_of(n[0], n[1], n[2]);
  const SpelledTime ordered{.needs_order = true};
  if (order == DateOrder::day_first) return date_of(n[2], n[1], n[0], ordered);
  if (order == DateOrder::month_first) return date_of(n[2], n[0], n[1], ordered);
  return order == DateOrder::year_first ? date_of(n[0], n[1], n[2], ordered) : std::nullopt;
}

std::string clock_of_milliseconds(long long total) {
  const std::string clock =
      fmt::format("{:02}:{:02}:{:02}", total / 3600000, total / 60000 % 60, total / 1000 % 60);
  return total % 1000 == 0 ? clock : fmt::format("{}.{:03}", clock, total % 1000);
}

constexpr long long milliseconds_a_day = 86400000;
/// About 2700 years; a number beyond it is no date, whatever its format says.
constexpr double most_days = 1e6;

}  // namespace

std::optional<SpelledTime> parse_time(std::string_view text, DateOrder order) {
  if (text.size() > longest_time || std::none_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  const std::string lower = lower_case(text);
  const std::size_t start = clock_start(lower);
  if (start == std::string::npos) return parse_date(lower, order);
  std::string_view rest = std::string_view(lower).substr(start);
  const std::optional<double> seconds = take_clock(rest);
  if (!seconds) return std::nullopt;
  if (start == 0 && rest.empty()) return SpelledTime{.value = *seconds / 3600, .has_date = false};
  const double zone = take_zone(rest);
  // What follows the time is the year, as C's asctime writes it.
  std::optional<SpelledTime> time = parse_date(lower.substr(0, start) + " " + std::string(rest), order);
  if (!time || *seconds > seconds_a_day) return std::nullopt;
  time->value += (*seconds - zone) / seconds_a_day;
  return time;
}

std::string time_text(double days) {
  if (!(std::abs(days) < most_days)) return number_text(days);
  using namespace std::chrono;
  const sys_time<milliseconds> moment{milliseconds(std::llround(days * milliseconds_a_day))};
  const sys_days midnight = floor<std::chrono::days>(moment);
  const year_month_day date(midnight);
  const std::string text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  return moment == midnight ? text : text + " " + clock_of_milliseconds((moment - midnight).count());
}

std::string clock_text(double days) {
  return days >= 0 && days < most_days ? clock_of_milliseconds(std::llround(days * milliseconds_a_day))
                                       : number_text(days);
}

}  // namespace ermine
