#pragma once

#include <ermine/data/column_reading.hpp>

namespace ermine {

/// What the user says about how cells are spelled.
struct Spellings {
  std::vector<std::string> missing;  ///< each a code, or COLUMN=CODE
  std::vector<std::string> not_missing;
  std::string strip;
  DateOrder date_order = DateOrder::unknown;
  std::optional<bool> keep_case;

  /// The reading of a column before its cells are looked at.
  [[nodiscard]] ColumnReading reading(const Table& table, Index j) const;
};

/// What is known of a column's kind beforehand.
enum class Declared {
  nothing,
  number,
  category,
  label,  ///< its digits are numbers, even with leading zeros
};

struct KindVerdict {
  ColumnReading reading;
  Index missing = 0;
  Index distinct = 0;  ///< of a category or text
  std::string reason;
  std::string warning;  ///< of a choice that the user should check; "" if there was none
};

/// Decides a column's kind by the rules of docs/data.md. InputError at a cell that makes it ambiguous.
KindVerdict decide_kind(const Table& table, Index j, const Spellings& spellings, Declared declared);

/// Whether the number could be a date written as 20230622.
bool is_compact_date(double number);

}  // namespace ermine
