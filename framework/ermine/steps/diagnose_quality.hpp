#pragma once

#include <ermine/measures/quality.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/tune/wild_rows.hpp>

namespace ermine {

/// The fit and its deletions as they would be without the rows that have a wild value or a wild error. Such a
/// row drags the fit along, so that the errors of the other rows, and of the model, would look worse than they
/// are.
struct TameFit {
  explicit TameFit(const Run& run);

  std::vector<Index> set_aside;
  Vector predictions;  ///< for each row, from a fit that saw neither it nor those rows
  Vector leverage;
  std::optional<Quality> quality;  ///< on the other rows, if any were set aside

 private:
  void fit_without(const Run& run, std::vector<Index> wild);
};

/// The part of the step `diagnose` that says whether the model is any good.
class DiagnoseQuality {
 public:
  explicit DiagnoseQuality(const Run& run);

  void report(const Run& run, const TameFit& tame, Value& summary, Results& results) const;

 private:
  Quality quality_;
  bool by_groups_ = false;
};

}  // namespace ermine
