#pragma once

#include <ermine/deletion/group_step.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

/// What deleting each of some sets of rows does.
struct GroupDeletions {
  Matrix changes;  ///< a row for each set: w without it, less w. Undefined unless its outcome is `converged`
  std::vector<Outcome> outcomes;
  /// Without a penalty, a set may take with it all that determined some directions of w, such as that of its
  /// own dummy. Its change is then one of many, and only what these directions leave alone has a meaning.
  std::vector<Matrix> open;
  Index approximated = 0;  ///< sets that got one step only, on very tall data

  /// Whether the set leaves exactly one fit.
  [[nodiscard]] bool unique(Index set) const {
    return outcomes[set] == Outcome::converged && open[set].rows() == 0;
  }
  /// Each row's prediction from the fit without its set; undefined where there is not exactly one.
  [[nodiscard]] Vector predictions(const Problem& problem, const Vector& z, const Groups& groups) const;
};

/// Deletes each set in turn, exactly. Sets may overlap. `polished` is the full fit, to rounding. Under a ridge
/// penalty or none they share one factorisation; under any other, each is refitted.
GroupDeletions delete_groups(const Problem& problem, const Fit& polished, const Groups& groups);

/// The slow twin: a solve of its own for each set.
GroupDeletions refit_without_groups(const Problem& problem, const Fit& polished, const Groups& groups);

}  // namespace ermine
