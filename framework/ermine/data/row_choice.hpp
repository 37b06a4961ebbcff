#pragma once

#include <ermine/base/random.hpp>
#include <ermine/model/params.hpp>

namespace ermine {

/// Draws `count` of `rows`, in order, with each stratum in proportion: a class of `labels`, or for a quantity,
/// a stretch of its sorted values.
ERMINE_API std::vector<Index> stratified_sample(std::vector<Index> rows, In labels, Index count,
                                                Random& random);

/// Row numbers from 1: a number, "3-7" or {from, to}, or a list of those.
class ERMINE_API RowRanges {
 public:
  explicit RowRanges(const Value& given);
  /// 1 for each of so many rows that is named.
  [[nodiscard]] std::vector<char> marks(Index rows) const;

 private:
  std::string where_;
  std::vector<std::pair<Index, Index>> ranges_;  ///< ends included
};

/// The key `rows`: a number of rows to draw at random, or RowRanges.
class ERMINE_API RowChoice {
 public:
  explicit RowChoice(Params& design);

  /// How many rows to draw at random, if a count was given.
  [[nodiscard]] std::optional<Index> count() const { return count_; }
  /// Those of `usable` that the ranges name; all of them, if there are no ranges. InputError if they are fewer
  /// than the count.
  [[nodiscard]] std::vector<Index> named(std::vector<Index> usable, Index input_rows) const;

 private:
  std::string where_;
  std::optional<Index> count_;
  std::optional<RowRanges> ranges_;
};

}  // namespace ermine
