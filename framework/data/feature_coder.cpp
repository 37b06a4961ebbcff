#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/feature_coder.hpp>

namespace ermine {

FeatureCoder::FeatureCoder(const Table& train, const std::vector<FeatureColumn>& columns,
                           const std::vector<Index>& rows, const DrawRequest& request) {
  std::vector<double> sums(train.columns());
  std::vector<Index> gaps(train.columns());
  std::vector<double> scratch;
  for (const Index i : rows) {
    const In cells = train.row(i, scratch);
    for (std::size_t j = 0; j < cells.size(); ++j) {
      const bool gap = std::isnan(cells[j]);
      sums[j] += gap ? 0 : cells[j];
      gaps[j] += gap ? 1 : 0;
    }
  }
  for (const FeatureColumn& column : columns) {
    codings_.push_back({train.names[column.index], std::ssize(names_)});
    if (column.categorical) {
      learn_levels(train, column.index, rows, request);
    } else {
      const Index known = std::max<Index>(1, std::ssize(rows) - gaps[column.index]);
      names_.push_back(train.names[column.index]);
      origins_.push_back({names_.back()});
      means_.push_back(sums[column.index] / static_cast<double>(known));
    }
  }
}

void FeatureCoder::learn_levels(const Table& train, Index column, const std::vector<Index>& rows,
                                const DrawRequest& request) {
  struct Level {
    std::string spelling;
    double count = 0;
  };
  std::map<std::string, Level> levels;
  double known = 0;
  const std::vector<double> cells = train.column(column);
  for (const Index i : rows) {
    if (is_missing(cells[i])) continue;
    const std::string text = train.text(i, cells[i]);
    ++levels.try_emplace(lower_case(text), Level{text}).first->second.count;
    ++known;
  }
  const bool earlier_category =
      std::any_of(codings_.begin(), codings_.end(), [](const Coding& other) { return !other.levels.empty(); });
  const bool with_reference =
      request.penalised ? request.intercept && levels.size() <= 2 : request.intercept || earlier_category;
  Coding& coding = codings_.back();
  for (const auto& [key, level] : levels) {
    const bool is_reference = with_reference && coding.levels.empty();
    coding.levels[key] = is_reference ? -1 : std::ssize(names_);
    if (level.count == 1) rare_levels_.push_back(in_quotes(coding.name + "=" + level.spelling));
    if (is_reference) continue;
    names_.push_back(coding.name + "=" + level.spelling);
    origins_.push_back(
        {coding.name, FeatureOrigin::Kind::level, level.spelling, levels.begin()->second.spelling});
    means_.push_back(level.count / known);
  }
  coding.width = std::ssize(names_) - coding.first;
}

std::string FeatureCoder::describe() const {
  std::vector<std::string> parts;
  for (const Coding& coding : codings_) {
    if (coding.levels.empty()) continue;
    parts.push_back(
        fmt::format("{} ({})", in_quotes(coding.name), count_of(std::ssize(coding.levels), "level")));
  }
  const std::string rare =
      rare_levels_.empty() ? "" : ". Levels that only one row has, perhaps misspelt: " + join(rare_levels_);
  return parts.empty() ? "" : "read as categories: " + join(parts) + rare;
}

RowMatrix FeatureCoder::encode(const Table& table, const std::vector<Index>& columns,
                               const std::vector<Index>& rows, std::vector<std::string>& notes) const {
  require_memory(2 * static_cast<double>(rows.size()) * static_cast<double>(names_.size()), table.path,
                 fmt::format("a matrix of {} x {}", rows.size(), names_.size()));
  RowMatrix x(std::ssize(rows), std::ssize(names_));
  std::set<std::string> new_levels;
  std::mutex mutex;
  const auto encode_odd_cell = [&](const Coding& coding, Index i, Index j, double cell, Out row) {
    const std::string text = table.text(i, cell);
    if (!is_missing(cell) && coding.levels.empty() && coding.width > 0) {
      throw InputError(table.where(i, j), in_quotes(text) + " is not a finite number",
                       "Mend it, or leave the cell empty");
    }
    if (const auto level = coding.levels.find(lower_case(text)); level != coding.levels.end()) {
      if (level->second >= 0) row[level->second] = 1;
      return;
    }
    std::copy_n(means_.begin() + coding.first, coding.width, row.begin() + coding.first);
    const std::lock_guard lock(mutex);
    if (!is_missing(cell)) new_levels.insert(in_quotes(coding.name + "=" + text));
  };
  parallel_blocks(x.rows(), 1 + 500000 / (1 + x.columns()), [&](Index first, Index size) {
    std::vector<double> scratch;
    for (Index k = first; k < first + size; ++k) {
      const In cells = table.row(rows[k], scratch);
      const Out row = x.row(k);
      for (std::size_t c = 0; c < codings_.size(); ++c) {
        const double cell = columns[c] < 0 ? 0 : cells[columns[c]];
        if (std::isfinite(cell) && codings_[c].levels.empty() && codings_[c].width == 1) {
          row[codings_[c].first] = cell;
        } else {
          encode_odd_cell(codings_[c], rows[k], columns[c], cell, row);
        }
      }
    }
  });
  if (!new_levels.empty()) {
    notes.push_back(fmt::format("{}: levels that no training row has are given the training average: {}",
                                table.path, join({new_levels.begin(), new_levels.end()})));
  }
  return x;
}

std::vector<Index> matching_columns(const Table& train, const std::vector<FeatureColumn>& columns,
                                    const Table& table) {
  std::unordered_map<std::string, Index> by_name;
  for (Index j = 0; j < table.columns(); ++j) by_name[table.names[j]] = j;
  const bool by_position = train.names[0] == "x1" && train.names.back() == fmt::format("x{}", train.columns());
  if (by_position && !table.sparse && table.columns() != train.columns()) {
    throw InputError(
        table.path,
        fmt::format("it has {} columns, and {} has {}", table.columns(), train.path, train.columns()),
        "Give the test rows the same columns");
  }
  std::vector<Index> places;
  for (const FeatureColumn& column : columns) {
    const std::string& name = train.names[column.index];
    const auto found = by_name.find(name);
    if (&table == &train) {
      places.push_back(column.index);
    } else {
      places.push_back(found != by_name.end() ? found->second : (table.sparse ? -1 : table.require(name, "")));
    }
  }
  return places;
}

}  // namespace ermine
