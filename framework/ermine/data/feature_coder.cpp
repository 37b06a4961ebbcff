#include <algorithm>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/feature_coder.hpp>

namespace ermine {
namespace {

constexpr const char* gap_name = "(missing)";

std::vector<Index> places_of(const FeatureCells& cells) {
  std::vector<Index> places;
  for (Index c = 0; c < cells.columns(); ++c) places.push_back(cells.place(c));
  return places;
}

struct Total {
  double sum = 0;
  Index known = 0;
};

std::vector<Total> column_totals(const FeatureCells& cells, const std::vector<Index>& rows) {
  const Index block = std::max<Index>(cells.rows_in_a_block(), 256);
  std::vector<std::vector<Total>> parts((std::ssize(rows) + block - 1) / block);
  parallel_for(std::ssize(parts), [&](Index k) {
    parts[k].resize(cells.columns());
    FeatureCells::Buffer buffer;
    for (Index r = k * block; r < std::min(std::ssize(rows), (k + 1) * block); ++r) {
      const In values = cells.row(rows[r], buffer);
      for (std::size_t c = 0; c < values.size(); ++c) {
        if (std::isnan(values[c])) continue;
        parts[k][c].sum += values[c];
        ++parts[k][c].known;
      }
    }
  });
  std::vector<Total> totals(cells.columns());
  for (const std::vector<Total>& part : parts) {
    for (std::size_t c = 0; c < part.size(); ++c)
      totals[c] = {totals[c].sum + part[c].sum, totals[c].known + part[c].known};
  }
  return totals;
}

double median_of_known(const std::vector<double>& column, const std::vector<Index>& rows) {
  std::vector<double> known;
  for (const Index i : rows) {
    if (!std::isnan(column[i])) known.push_back(column[i]);
  }
  if (known.empty()) return 0;
  std::sort(known.begin(), known.end());
  return std::midpoint(known[(known.size() - 1) / 2], known[known.size() / 2]);
}

/// A mistyped value can take the mean far from all the usual values, and every filled cell with it. So a mean
/// that lies outside the middle nine tenths of them gives way to the median.
double mean_unless_swayed(const std::vector<double>& column, const std::vector<Index>& rows, double mean) {
  constexpr std::size_t parts = 20;
  constexpr std::size_t fewest_known = 10;  // fewer cannot show what is usual
  std::vector<double> known;
  for (const Index i : rows) {
    if (!std::isnan(column[i])) known.push_back(column[i]);
  }
  if (known.size() < fewest_known) return mean;
  std::ranges::sort(known);
  const std::size_t cut = std::max<std::size_t>(1, known.size() / parts);
  const double low = known[cut];
  const double high = known[known.size() - 1 - cut];
  return low < high && (mean < low || mean > high) ? median_of_known(column, rows) : mean;
}

}  // namespace

FeatureCoder::FeatureCoder(const FeatureCells& train, const std::vector<Index>& rows,
                           const CodingOptions& options)
    : readings_(train.readings()), outline_(train.table(), places_of(train)) {
  const std::vector<Total> totals = column_totals(train, rows);
  std::vector<std::string> categories;
  std::vector<std::string> rare_levels;
  std::vector<std::string> times;
  for (Index c = 0; c < train.columns(); ++c) {
    const ColumnReading& reading = readings_[c];
    codings_.push_back({std::ssize(names_)});
    if (train.is_category(c)) {
      std::ranges::move(learn_levels(train, c, rows, options), std::back_inserter(rare_levels));
      categories.push_back(
          fmt::format("{} ({})", in_quotes(reading.name), count_of(std::ssize(codings_[c].levels), "level")));
      continue;
    }
    double mean = totals[c].sum / static_cast<double>(std::max<Index>(1, totals[c].known));
    if (totals[c].known < std::ssize(rows)) mean = mean_unless_swayed(train.column(c), rows, mean);
    learn_number(train, c, rows, mean, options.mark_gaps && totals[c].known < std::ssize(rows));
    if (reading.kind != ColumnKind::number)
      times.push_back(in_quotes(reading.name) +
                      (reading.kind == ColumnKind::time ? " (in days)" : " (in hours)"));
  }
  const std::string rare =
      rare_levels.empty() ? "" : ". Levels that only one row has, perhaps misspelt: " + join(rare_levels);
  if (!categories.empty()) notes_.push_back("read as categories: " + join(categories) + rare);
  if (!times.empty()) notes_.push_back("read as times: " + join(times));
}

void FeatureCoder::add_column(std::string name, FeatureOrigin origin, double usual) {
  names_.push_back(std::move(name));
  origins_.push_back(std::move(origin));
  codings_.back().usual.push_back(usual);
}

/// Beside an indicator the filled value matters little, and no wild value can move a median.
void FeatureCoder::learn_number(const FeatureCells& train, Index c, const std::vector<Index>& rows, double mean,
                                bool mark_gaps) {
  const std::string& name = readings_[c].name;
  add_column(name, {name}, mark_gaps ? median_of_known(train.column(c), rows) : mean);
  if (mark_gaps) add_column(name + "=" + gap_name, {name, FeatureOrigin::Kind::gap}, 1);
  codings_.back().marks_gaps = mark_gaps;
}

/// Gives the levels that only one row has.
std::vector<std::string> FeatureCoder::learn_levels(const FeatureCells& train, Index c,
                                                    const std::vector<Index>& rows,
                                                    const CodingOptions& options) {
  const std::vector<double> column = train.column(c);
  const std::vector<Level>& all = train.levels(c);
  std::vector<double> counts(all.size() + 1);  // the last is of missing cells
  for (const Index i : rows) ++counts[std::isnan(column[i]) ? all.size() : static_cast<std::size_t>(column[i])];

  ColumnCoding& coding = codings_.back();
  coding.marks_gaps =
      options.mark_gaps && counts.back() > 0 && counts.back() < static_cast<double>(rows.size());
  const double known = static_cast<double>(rows.size()) - (coding.marks_gaps ? 0 : counts.back());
  std::vector<std::pair<std::string, double>> shares;
  std::vector<std::string> rare;
  const std::string& name = readings_[c].name;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (counts[k] == 0) continue;
    coding.levels.push_back(all[k]);
    shares.emplace_back(all[k].spelling, counts[k] / known);
    if (counts[k] == 1) rare.push_back(in_quotes(name + "=" + all[k].spelling));
  }
  if (coding.marks_gaps) shares.emplace_back(gap_name, counts.back() / known);

  // Beside an intercept, one column for two levels treats them alike already.
  coding.has_reference =
      options.penalised ? options.intercept && shares.size() <= 2 : options.intercept || has_category_;
  has_category_ = has_category_ || !shares.empty();
  for (std::size_t k = coding.has_reference ? 1 : 0; k < shares.size(); ++k) {
    const auto& [level, share] = shares[k];
    add_column(name + "=" + level, {name, FeatureOrigin::Kind::level, level, shares[0].first}, share);
  }
  return rare;
}

FeatureCells FeatureCoder::cells_of(const Table& table) const {
  return {table, readings_, matching_columns(outline_, table)};
}

std::vector<Index> FeatureCoder::training_levels(const FeatureCells& cells, Index c) const {
  const std::vector<Level>& known = codings_[c].levels;
  std::vector<Index> places;
  for (const Level& level : cells.levels(c)) {
    const auto found = std::ranges::lower_bound(known, level.key, sorts_before, &Level::key);
    places.push_back(found != known.end() && found->key == level.key ? found - known.begin() : -1);
  }
  return places;
}

void FeatureCoder::require_same_levels(const FeatureCells& cells) const {
  constexpr Index most_compared = 20;  // another spelling shows in the first few new levels
  for (Index c = 0; c < cells.columns(); ++c) {
    const std::vector<Index> places = training_levels(cells, c);
    const auto refuse = [&](std::size_t k, const std::string& what, const std::string& remedy) {
      const std::vector<double> column = cells.column(c);
      const Index i = std::ranges::find(column, static_cast<double>(k)) - column.begin();
      throw InputError(cells.table().where(i, cells.place(c)),
                       in_quotes(cells.levels(c)[k].spelling) + " is not among the training levels" + what,
                       remedy);
    };
    Index compared = 0;
    for (std::size_t k = 0; k < places.size(); ++k) {
      if (places[k] >= 0 || ++compared > most_compared) continue;
      const std::string remedy =
          near_match_remedy(cells.levels(c)[k].spelling, codings_[c].levels, readings_[c]);
      if (!remedy.empty()) refuse(k, "", remedy);
    }
    if (places.size() < 2 || std::ranges::max(places) >= 0) continue;
    std::vector<std::string> known;
    for (const Level& level : codings_[c].levels) known.push_back(level.spelling);
    refuse(0, ", and nor is any other cell of its column",
           "Spell them as in training (" + join(known) + "), or leave the column out with --drop");
  }
}

RowMatrix FeatureCoder::encode(const FeatureCells& cells, const std::vector<Index>& rows,
                               std::vector<std::string>& notes) const {
  const std::string& path = cells.table().path;
  require_memory(2 * static_cast<double>(rows.size()) * static_cast<double>(names_.size()), path,
                 fmt::format("a matrix of {} x {}", rows.size(), names_.size()));
  RowMatrix x(std::ssize(rows), std::ssize(names_));
  std::vector<std::vector<Index>> known_levels(cells.columns());
  std::vector<Index> number_columns(cells.columns());  // in the matrix; -1 for a category
  for (Index c = 0; c < cells.columns(); ++c) {
    known_levels[c] = training_levels(cells, c);
    number_columns[c] = cells.is_category(c) ? -1 : codings_[c].first;
  }
  std::set<std::pair<Index, Index>> new_levels;
  std::mutex mutex;
  const auto encode_level_or_gap = [&](Index c, double value, Out row) {
    const ColumnCoding& coding = codings_[c];
    const Out own = row.subspan(coding.first, coding.usual.size());
    const bool gap = std::isnan(value);
    const Index level = gap ? -1 : known_levels[c][static_cast<std::size_t>(value)];
    if (level >= 0) {
      if (const Index k = coding.has_reference ? level - 1 : level; k >= 0) own[k] = 1;
    } else if (gap && coding.marks_gaps && cells.is_category(c)) {
      own.back() = 1;
    } else {
      std::ranges::copy(coding.usual, own.begin());
      if (gap) return;
      const std::lock_guard lock(mutex);
      new_levels.emplace(c, static_cast<Index>(value));
    }
  };
  parallel_blocks(x.rows(), cells.rows_in_a_block(), [&](Index first, Index size) {
    FeatureCells::Buffer buffer;
    for (Index k = first; k < first + size; ++k) {
      const In values = cells.row(rows[k], buffer);
      const Out row = x.row(k);
      for (Index c = 0; c < std::ssize(values); ++c) {
        if (number_columns[c] >= 0 && !std::isnan(values[c])) {
          row[number_columns[c]] = values[c];
        } else {
          encode_level_or_gap(c, values[c], row);
        }
      }
    }
  });
  std::vector<std::string> shown;
  for (const auto& [c, level] : new_levels)
    shown.push_back(in_quotes(readings_[c].name + "=" + cells.levels(c)[level].spelling));
  if (!shown.empty())
    notes.push_back(fmt::format("{}: levels that no training row has are given the training average: {}", path,
                                join(shown)));
  return x;
}

}  // namespace ermine
