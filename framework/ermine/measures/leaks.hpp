#pragma once

#include <ermine/deletion/group_step.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

/// Features that give the label away: a copy of it under another name, or the parts of a total.
struct Leak {
  std::vector<Index> features;  ///< the user's
  Index exceptions = 0;         ///< rows whose label they do not give
  bool rounded = false;         ///< for a quantity: they give it to about three digits, not exactly

  /// If so, what is left of the errors is rounding or the penalty's own doing, and says nothing about rows.
  [[nodiscard]] bool complete() const { return exceptions == 0 && !rounded; }
};

/// A few columns whose weighted sum is the label, on all rows but those in `wild_rows`.
std::optional<Leak> leak_of_quantity(const Model& model, const std::vector<Index>& wild_rows);

/// One column with a threshold between the classes, a category whose every level has one class, or a weighted
/// sum of a few columns; in each case, far beyond what chance would allow. `categories` lists each category's
/// features.
std::optional<Leak> leak_of_classes(const Model& model, const Fit& fitted, const Groups& categories);

}  // namespace ermine
