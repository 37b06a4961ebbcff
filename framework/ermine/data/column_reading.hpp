#pragma once

#include <ermine/data/table.hpp>
#include <ermine/data/time_spelling.hpp>

namespace ermine {

/// A `time` is a date, with or without a time of day; a `clock` has no date. `text` is words that seldom
/// repeat.
enum class ColumnKind { empty, number, time, clock, category, text };

/// All that is needed to read one column's cells the same way in any table.
struct ERMINE_API ColumnReading {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::string unit;            ///< that its numbers carry, such as "%" or "kg"
  bool marks_settled = false;  ///< whether its own cells show that 1,234 is a whole number
  DateOrder date_order = DateOrder::unknown;
  bool keep_case = false;
  std::vector<std::string> missing;      ///< codes, beside the usual ones
  std::vector<std::string> not_missing;  ///< usual codes that are values here
  std::string strip;                     ///< characters to take off the ends of each word

  [[nodiscard]] std::string_view stripped(std::string_view word) const;
  [[nodiscard]] bool means_missing(std::string_view word) const;
  /// One spelling for 3 and 3.0, and unless case is kept, for "Yes" and "yes".
  [[nodiscard]] std::string level_key(std::string_view word) const;
  /// A cell of a number column; `undefined` if it is missing. InputError if it is no such number.
  [[nodiscard]] double number(const Table& table, Index i, Index j, double cell) const;
};

struct Word {
  std::string_view text;  ///< it lasts as long as the table
  Index count = 0;
  Index first_row = 0;
};

/// A column with its missing codes resolved, and each of its words listed once.
struct ERMINE_API ColumnCells {
  ColumnCells(const Table& table, Index j, const ColumnReading& reading);

  std::vector<double> cells;  ///< numbers, `undefined`, or text cells that point into `words`
  std::vector<Word> words;
  Index numbers = 0;
  Index missing = 0;

  [[nodiscard]] Index filled() const { return std::ssize(cells) - missing; }
  /// In order.
  [[nodiscard]] std::vector<double> distinct_numbers() const;
};

struct Level {
  std::string key;
  std::string spelling;  ///< its commonest
};

/// Of keys: numbers in numerical order, then words in alphabetical order.
ERMINE_API bool sorts_before(const std::string& a, const std::string& b);

/// A column as numbers, with `undefined` where a cell is missing. A time is in days and a clock in hours. A
/// category's values are places in `levels`, which are this table's own, in sort order.
struct ColumnValues {
  std::vector<double> values;
  std::vector<Level> levels;
};

ERMINE_API ColumnValues read_column(const Table& table, Index j, const ColumnReading& reading);

/// The order of day and month that the cells show, or else `known`. InputError if it is needed, and not clear.
DateOrder settle_date_order(const Table& table, Index j, const ColumnCells& column, DateOrder known);

/// What to tell the user if `text` is one of the known levels but for punctuation at its ends; else "".
std::string near_match_remedy(const std::string& text, const std::vector<Level>& known,
                              const ColumnReading& reading);

}  // namespace ermine
