#include <mutex>

#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/column_survey.hpp>

namespace ermine {
namespace {

/// A value is far from the others if the gap to them is so many times their whole range. Doses that
/// rise tenfold stay below it.
constexpr double far_gap = 10;

void merge(const ColumnEnd& part, ColumnEnd& whole) {
  whole.add(part.last, part.count);
  whole.add(part.next, 0);
}

/// The digits of a value such as -9, 999 or -99.9; 0 for any other value.
Index count_nines(double value) {
  const std::string text = number_text(value);
  return text.find_first_not_of("-9.") == std::string::npos ? std::ranges::count(text, '9') : 0;
}

}  // namespace

std::vector<ColumnSurvey> survey_columns(const Table& table) {
  std::vector<ColumnSurvey> surveys(table.columns());
  std::mutex mutex;
  parallel_blocks(table.rows, 512 + 1000000 / (1 + table.columns()), [&](Index first, Index size) {
    std::vector<ColumnSurvey> own(table.columns());
    std::vector<double> scratch;
    const bool with_ends = !table.numbers_only;
    for (Index i = first; i < first + size; ++i) {
      const In cells = table.row(i, scratch);
      for (std::size_t j = 0; j < cells.size(); ++j) {
        const double cell = cells[j];
        if (std::isnan(cell)) {
          ++(is_text(cell) ? own[j].texts : own[j].missing);
        } else if (with_ends) {
          if (own[j].whole && cell != std::trunc(cell)) own[j].whole = false;
          own[j].high.add(cell);
          own[j].low.add(-cell);
        }
      }
    }
    const std::lock_guard lock(mutex);
    for (std::size_t j = 0; j < own.size(); ++j) {
      surveys[j].texts += own[j].texts;
      surveys[j].missing += own[j].missing;
      surveys[j].whole = surveys[j].whole && own[j].whole;
      merge(own[j].high, surveys[j].high);
      merge(own[j].low, surveys[j].low);
    }
  });
  return surveys;
}

std::vector<RepeatedValue> suspected_codes(const ColumnSurvey& survey) {
  std::vector<RepeatedValue> codes;
  const double inner_range = survey.high.next + survey.low.next;
  if (!(inner_range >= 0)) return codes;  // there are fewer than three distinct values
  for (const double side : {-1.0, 1.0}) {
    const ColumnEnd& end = side < 0 ? survey.low : survey.high;
    const ColumnEnd& other = side < 0 ? survey.high : survey.low;
    const double value = side * end.last;
    const Index nines = count_nines(value);
    // The other end may be a code too, and then it is no part of the range.
    const double range = count_nines(other.last) > 1 ? inner_range : end.next + other.last;
    const double gap = end.last - end.next;
    const bool only_negative = side < 0 && value < 0 && end.next <= 0;
    const bool like_a_code = (nines > 2 || (nines > 0 && end.count > 1)) && (only_negative || gap > range);
    // Zeros far below the other values are common, and mostly true.
    const bool far_and_repeated =
        value != 0 && value == std::trunc(value) && end.count > 2 && gap > far_gap * range;
    if (like_a_code || far_and_repeated) codes.push_back({value, end.count});
  }
  return codes;
}

}  // namespace ermine
