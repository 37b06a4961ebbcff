#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/column_kind.hpp>
#include <ermine/data/number_spelling.hpp>
#include <ermine/data/records.hpp>

namespace ermine {
namespace {

/// A category gets a dense column for each level, so more than these must be asked for.
constexpr Index most_levels = 1000;
/// Numbers and words together are a scale such as 0, 1, 2, 3+ only if they are as few as a scale's steps...
constexpr Index most_mixed_levels = 12;
/// ... and each word fills this share of the cells, so that it is no slip of the pen.
constexpr double least_word_share = 0.02;
/// If this share of the cells are dates, the others are faults and not levels.
constexpr double least_time_share = 0.9;

/// Like 4,5 or <0.1 or 12*: digits and marks, and yet no number.
bool is_broken_number(std::string_view text) {
  return text.find_first_not_of("0123456789.,<>=~* ≤≥") == std::string_view::npos &&
         std::ranges::any_of(text, is_digit);
}

/// In genotypes (AA, Aa, aa) and single letters, case carries meaning; but not in M, F, Y, N and T.
bool case_can_matter(const std::string& lower) {
  if (lower.size() == 1) return std::string_view("mfynt").find(lower[0]) == std::string_view::npos;
  std::string letters = lower;
  std::erase(letters, '/');
  for (std::size_t k = 0; k < letters.size(); k += 2) {
    if (k + 1 == letters.size() || letters[k] != letters[k + 1]) return false;
  }
  return true;
}

class KindJudge {
 public:
  KindJudge(const Table& table, Index j, const Spellings& spellings, Declared declared)
      : table_(table),
        j_(j),
        spellings_(spellings),
        declared_(declared),
        verdict_{spellings.reading(table, j)},
        column_(table, j, verdict_.reading) {}

  KindVerdict decide() && {
    if (column_.filled() == 0) {
      conclude(ColumnKind::empty, "every cell is missing");
    } else if (declared_ == Declared::category) {
      as_words("listed under 'categorical'");
    } else {
      spell_words();
      if (!as_times() && !as_numbers()) as_mixture();
    }
    verdict_.missing = column_.missing - (table_.rows - table_.data_rows());
    return std::move(verdict_);
  }

 private:
  void conclude(ColumnKind kind, std::string reason) {
    verdict_.reading.kind = kind;
    verdict_.reason = std::move(reason);
  }

  [[noreturn]] void refuse(Index row, const std::string& what, const std::string& remedy) const {
    throw InputError(table_.where(row, j_), in_quotes(table_.text(row, table_.cell(row, j_))) + " " + what,
                     remedy);
  }

  void spell_words() {
    for (const Word& word : column_.words) spelled_.push_back(parse_spelled(word.text, table_.marks.decimal));
  }

  [[nodiscard]] bool numbers_are_whole() const {
    return std::ranges::all_of(column_.cells,
                               [](double cell) { return std::isnan(cell) || cell == std::trunc(cell); });
  }

  [[nodiscard]] std::optional<SpelledTime> time_in_any_order(std::string_view text) const {
    for (const DateOrder order :
         {spellings_.date_order, DateOrder::day_first, DateOrder::month_first, DateOrder::year_first}) {
      if (const auto time = parse_time(text, order)) return time;
    }
    return std::nullopt;
  }

  bool as_times() {
    if (declared_ == Declared::number) return false;
    Index others = std::ranges::count_if(
        column_.cells, [](double cell) { return !std::isnan(cell) && !is_compact_date(cell); });
    const auto most_others = static_cast<Index>((1 - least_time_share) * static_cast<double>(column_.filled()));
    bool dated = column_.words.empty();
    bool with_days = dated;
    const Word* short_year = nullptr;
    for (const Word& word : column_.words) {
      if (others > most_others) return false;
      const std::optional<SpelledTime> time = time_in_any_order(word.text);
      others += time ? 0 : word.count;
      dated = dated || (time && time->has_date);
      with_days = with_days || (time && time->has_date && time->has_day);
      if (time && time->short_year) short_year = &word;
    }
    // Seasons such as 2012-13, ratios such as 1:80 and numbers of eight digits only look like times by chance.
    if (others > (with_days && !column_.words.empty() ? most_others : 0)) return false;
    verdict_.reading.date_order = settle_date_order(table_, j_, column_, spellings_.date_order);
    conclude(dated ? ColumnKind::time : ColumnKind::clock,
             dated ? "dates, as days since the start of 1970" : "times, as hours");
    if (short_year != nullptr)
      verdict_.warning =
          "has years of two digits, as in " + in_quotes(short_year->text) + "; they are read as 1969 to 2068";
    return true;
  }

  /// 672 beside 2.183 and 4.020, with nothing else in the file to say what the point means.
  void refuse_points_in_doubt() const {
    if (table_.marks.settled) return;
    const auto has_decimals = [](double cell, double scale) {
      return std::abs(scale * cell - std::round(scale * cell)) < 1e-6;
    };
    bool hundreds = false;
    Index fractions = 0;
    std::vector<Index> three_decimals;
    for (Index i = 0; i < table_.rows; ++i) {
      const double size = std::abs(column_.cells[i]);
      if (!std::isfinite(size)) continue;
      if (size == std::trunc(size)) {
        hundreds = hundreds || (size >= 100 && size < 1000);
        continue;
      }
      if (size < 1 || size > 1000 || !has_decimals(size, 1000)) return;
      ++fractions;
      if (!has_decimals(size, 100)) three_decimals.push_back(i);
    }
    if (hundreds && 2 * std::ssize(three_decimals) > fractions)
      refuse(three_decimals[0], "may hold a decimal mark or a thousands mark", mark_remedy);
  }

  bool as_numbers() {
    std::set<std::string> units;
    bool bare = std::ranges::any_of(column_.cells, [](double cell) { return !std::isnan(cell) && cell != 0; });
    bool grouped = false;
    bool settled = false;
    for (const std::optional<SpelledNumber>& number : spelled_) {
      if (!number) return false;
      if (!number->unit.empty()) units.insert(number->unit);
      bare = bare || (number->unit.empty() && number->value != 0);
      grouped = grouped || number->grouped;
      settled = settled || (number->grouped && !number->in_doubt);
    }
    const std::string unit = units.empty() ? "" : *units.begin();
    if (units.size() > 1 || (!unit.empty() && bare && !is_currency(unit))) return false;
    const auto code =
        std::ranges::find_if(column_.words, [](const Word& word) { return is_digit_code(word.text); });
    if (declared_ == Declared::nothing && code != column_.words.end() && numbers_are_whole()) {
      as_words("codes such as " + in_quotes(code->text));
      return true;
    }
    refuse_points_in_doubt();
    verdict_.reading.unit = unit;
    verdict_.reading.marks_settled = settled;
    conclude(ColumnKind::number, unit.empty() ? "numbers" : "numbers in " + in_quotes(unit));
    if (unit == "%") verdict_.reason = "percentages, so 45% is 0.45";
    if (grouped) verdict_.reason += ", with a thousands mark";
    return true;
  }

  /// The words that are no plain numbers.
  struct Oddities {
    std::vector<const Word*> words;
    Index cells = 0;
    Index like_quantities = 0;  ///< cells such as 12 kg or <0.1
    Index other_mark = 0;       ///< cells that would be numbers with the other decimal mark
    Index currencies = 0;
    Index codes = 0;  ///< words with digits in them
    Index rarest = 0;
  };

  [[nodiscard]] Oddities oddities() const {
    Oddities odd{.rarest = table_.rows};
    const char other = table_.marks.decimal == '.' ? ',' : '.';
    for (std::size_t k = 0; k < spelled_.size(); ++k) {
      const Word& word = column_.words[k];
      if (spelled_[k] && spelled_[k]->unit.empty()) continue;
      odd.words.push_back(&word);
      odd.cells += word.count;
      odd.rarest = std::min(odd.rarest, word.count);
      if (std::ranges::none_of(word.text, is_digit)) continue;
      ++odd.codes;
      if (spelled_[k] || is_broken_number(word.text)) odd.like_quantities += word.count;
      if (spelled_[k] && is_currency(spelled_[k]->unit)) odd.currencies += word.count;
      if (!spelled_[k] && word.text.find(other) != std::string_view::npos && parse_spelled(word.text, other))
        odd.other_mark += word.count;
    }
    return odd;
  }

  /// Words, with or without numbers among them.
  void as_mixture() {
    const Oddities odd = oddities();
    const Index words = std::ssize(odd.words);
    const Index numbers = std::ssize(column_.distinct_numbers()) + std::ssize(column_.words) - words;
    const Word& example = *odd.words[0];
    if (2 * odd.other_mark > odd.cells) {
      refuse(example.first_row,
             fmt::format("is not a number, where the decimal mark is '{}'", table_.marks.decimal),
             "Mend it; or set --decimal point or --decimal comma; or list the column under --categorical or "
             "--drop");
    }
    const bool scale = numbers + words <= most_mixed_levels &&
                       static_cast<double>(odd.rarest) >=
                           std::max(2.0, least_word_share * static_cast<double>(column_.filled()));
    const bool quantities = 2 * odd.like_quantities > odd.cells;
    const bool codes = odd.codes > 2 && 2 * odd.codes > words && numbers_are_whole();
    const bool in_one_unit =
        odd.currencies < odd.cells && !(quantities && words > most_mixed_levels && has_fractions(odd));
    if (declared_ != Declared::number && in_one_unit) {
      if (numbers == 0) return as_words("words");
      if (scale || (!quantities && (words > numbers || codes))) {
        as_words("numbers among words such as " + in_quotes(example.text));
        if (verdict_.reading.kind == ColumnKind::category)
          verdict_.warning = fmt::format(
              "mixes numbers with words such as {}, so it is a category; if a word means a missing cell, "
              "declare it with --missing",
              in_quotes(example.text));
        return;
      }
    }
    refuse(example.first_row,
           numbers > 0 ? "is not a plain number, as other cells of its column are"
                       : "is not a number in a unit that all of its column shares",
           "Mend it; if it means a missing cell, declare it with --missing; or list the column under "
           "--categorical or --drop");
  }

  /// Whether it looks measured, as 1.5 kg does and the flat 12b does not.
  static bool has_fractions(const Oddities& odd) {
    return std::ranges::any_of(
        odd.words, [](const Word* word) { return word->text.find_first_of(".,% ") != std::string_view::npos; });
  }

  /// NA is North America where it stands among the codes of other regions.
  void keep_the_region_na() {
    const auto is_region = [](const Word& word) {
      constexpr std::string_view regions[] = {"EU", "AS", "AF", "OC", "SA", "APAC", "EMEA", "LATAM"};
      return std::ranges::count(regions, word.text) > 0;
    };
    const auto in_capitals = [](const Word& word) {
      return word.text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos;
    };
    if (column_.missing == 0 || !std::ranges::any_of(column_.words, is_region) ||
        !std::ranges::all_of(column_.words, in_capitals))
      return;
    ColumnReading reading = verdict_.reading;
    reading.not_missing.emplace_back("NA");
    ColumnCells with_na(table_, j_, reading);
    if (with_na.missing == column_.missing) return;
    verdict_.reading = std::move(reading);
    column_ = std::move(with_na);
    verdict_.warning =
        "has 'NA' among codes of regions, so it is a level; --missing NA makes it a missing cell";
  }

  /// Decides whether letter case tells levels apart, and says how, if it comes to that.
  std::string settle_case() {
    std::map<std::string, std::vector<std::string>> spellings;
    for (const Word& word : column_.words) spellings[lower_case(word.text)].push_back(in_quotes(word.text));
    std::erase_if(spellings, [](const auto& entry) { return entry.second.size() < 2; });
    const auto matters =
        std::ranges::find_if(spellings, [](const auto& entry) { return case_can_matter(entry.first); });
    verdict_.reading.keep_case = spellings_.keep_case.value_or(matters != spellings.end());
    if (spellings.empty()) return "";
    std::vector<std::string>& example = (matters != spellings.end() ? matters : spellings.begin())->second;
    std::ranges::sort(example);
    return fmt::format("; {} are {}", join(example),
                       verdict_.reading.keep_case ? "different levels" : "one level");
  }

  void as_words(const std::string& reason) {
    keep_the_region_na();
    verdict_.distinct = std::ssize(column_.words) + std::ssize(column_.distinct_numbers());
    const bool seldom_repeat = verdict_.distinct > 2 && 2 * verdict_.distinct > column_.filled() + 2;
    if (declared_ == Declared::nothing && (seldom_repeat || verdict_.distinct > most_levels)) {
      return conclude(ColumnKind::text, fmt::format("{}, with {} different values in {} cells", reason,
                                                    verdict_.distinct, column_.filled()));
    }
    conclude(ColumnKind::category, reason + settle_case());
  }

  const Table& table_;
  Index j_;
  const Spellings& spellings_;
  Declared declared_;
  KindVerdict verdict_;
  ColumnCells column_;
  std::vector<std::optional<SpelledNumber>> spelled_;  ///< for each word
};

/// The codes that are for every column, and those written as COLUMN=CODE for this one.
std::vector<std::string> codes_for(const std::vector<std::string>& codes, const Table& table, Index j) {
  std::vector<std::string> own;
  for (const std::string& code : codes) {
    const std::size_t equals = code.rfind('=');
    const std::optional<Index> column =
        equals == std::string::npos ? std::nullopt : table.find(code.substr(0, equals));
    if (!column) own.push_back(code);
    if (column == j) own.push_back(code.substr(equals + 1));
  }
  return own;
}

}  // namespace

ColumnReading Spellings::reading(const Table& table, Index j) const {
  return {.name = table.names[j].empty() ? fmt::format("column {}", j + 1) : table.names[j],
          .date_order = date_order,
          .missing = codes_for(missing, table, j),
          .not_missing = codes_for(not_missing, table, j),
          .strip = strip};
}

KindVerdict decide_kind(const Table& table, Index j, const Spellings& spellings, Declared declared) {
  return KindJudge(table, j, spellings, declared).decide();
}

bool is_compact_date(double number) {
  return number >= 19000101 && number <= 21001231 && parse_time(number_text(number), DateOrder::unknown);
}

}  // namespace ermine
