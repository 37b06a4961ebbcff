#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ermine {

inline constexpr double seconds_a_day = 86400;

/// Which part comes first in a date such as 03/04/05.
enum class DateOrder { unknown, day_first, month_first, year_first };

struct SpelledTime {
  double value = 0;  ///< days since the start of 1970, in UTC if a zone is given; without a date, hours
  bool has_date = true;
  bool has_day = true;       ///< false for a month alone
  bool needs_order = false;  ///< whether the order of its parts was needed to read it
  bool short_year = false;   ///< of two digits, read as POSIX does: from 1969 to 2068
};

/// Reads 2023-06-22, 20230622, 22.06.2023, 6/22/23, 22-Jun-2023, 22JUN2023, "Thursday, June 22nd, 2023",
/// 2023-06 or Jun 2023; a time such as 14:30:05.5 or 2:30 PM, with Z, UTC or +02:00; or a date and a time.
std::optional<SpelledTime> parse_time(std::string_view text, DateOrder order);

/// Days since 1970 in ISO 8601, to the millisecond.
std::string time_text(double days);
/// A length of time in days, as 36:00:00.
std::string clock_text(double days);

}  // namespace ermine
