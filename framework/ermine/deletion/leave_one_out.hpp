#pragma once

#include <ermine/base/team.hpp>
#include <ermine/deletion/deletion.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

enum class LooMethod { automatic, exact, one_step, refit };

/// More than 20,000 rows, and 50 for each column.
bool very_tall(const Problem& problem);

/// `automatic` is exact unless the loss is smooth, the penalty is quadratic, and the data are very tall.
bool too_tall_for_exact(const Problem& problem);

/// The rows that hold the intercept finite all alone: the only one of their class.
std::vector<Index> sole_supports(const Problem& problem);

struct Deletions {
  Vector leverage;
  std::vector<std::string> status;  ///< "ok", or why this deletion has no answer
  Index refitted = 0;               ///< rows that took the safe route
  Index approximated = 0;           ///< rows that got one step only
};

/// Deletes each row in turn, and gives the changes of w to `sink`. The mean is then over the other rows, and
/// the intercept is refitted. Small changes are differences from w, so the fit is first polished, in place, to
/// rounding.
Deletions leave_one_out(const Problem& problem, Fit& polished, LooMethod method, const DeletionSink& sink,
                        Share share = {});

/// The same for the leader of a team, whose sink gets every row. The other ranks call `send_deletions`.
Deletions leave_one_out(Team& team, const Problem& problem, Fit& polished, LooMethod method,
                        const DeletionSink& sink);
void send_deletions(Team& team, const Problem& problem, Fit& polished, LooMethod method);

}  // namespace ermine
