#include <algorithm>

#include <ermine/base/progress.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/search/set_search.hpp>

namespace ermine {
namespace {

/// The rows that are left and whose deletion promises a gain, the best first, with their gains.
std::vector<std::pair<Index, double>> rank_rows(const Problem& problem, const std::vector<Index>& deleted,
                                                const Vector& w, const SearchGoal& goal) {
  std::vector<Index> left = index_range(problem.rows());
  const Vector weights = problem.without(deleted).weights;
  std::erase_if(left, [&](Index i) { return weights[i] == 0; });
  Vector losses = Vector::Constant(std::ssize(left), undefined);
  Fit fitted{w, problem.x()(left, Eigen::all) * w};
  // Exact deletions cost n^2 in every round. The ranking only proposes rows, and a refit checks them, so one
  // step serves on more rows.
  constexpr int most_rows_ranked_exactly = 500;
  leave_one_out(problem.only(left), fitted,
                problem.rows() <= most_rows_ranked_exactly ? LooMethod::exact : LooMethod::one_step,
                [&](const DeletionBlock& block) { losses(block.rows) = -goal.gains(fitted.w, block.changes); });
  std::vector<std::pair<Index, double>> ranked;
  for (const Index k : ascending_order(in(losses))) {
    if (losses[k] < 0) ranked.emplace_back(left[k], -losses[k]);
  }
  return ranked;
}

/// How many rows to delete before ranking again. Larger batches save refits, but the ranking goes stale within
/// a batch, which can make the set larger than it need be. So rows go singly at first. Later a batch is a
/// fraction of the rows that the goal seems to need, and of the set so far.
Index batch_size(const std::vector<std::pair<Index, double>>& ranked, Index chosen, double still_needed) {
  Index needed = 0;
  for (double gained = 0; needed < std::ssize(ranked) && gained < still_needed; ++needed)
    gained += ranked[needed].second;
  constexpr int batches_to_goal = 4;
  constexpr int set_per_batch = 2;
  constexpr int set_per_batch_without_goal = 8;
  return std::clamp<Index>(
      std::min(needed / batches_to_goal, chosen / set_per_batch), 1,
      std::isinf(still_needed) ? 1 + chosen / set_per_batch_without_goal : std::ssize(ranked));
}

void put_back_needless(const Problem& problem, const SearchGoal& goal, FoundSet& found) {
  constexpr Index most_trials = 60;  // each costs a refit, so only the latest rows are tried
  const Index first = std::max<Index>(0, std::ssize(found.rows) - most_trials);
  for (Index k = std::ssize(found.rows) - 1; k >= first && found.rows.size() > 1; --k) {
    std::vector<Index> fewer = found.rows;
    fewer.erase(fewer.begin() + k);
    const Solution trial = solve(problem.without(fewer), found.w, default_tolerance);
    if (trial.outcome != Outcome::converged ||
        !(goal.value(trial.w) < goal.enough.value_or(goal.value(found.w))))
      continue;
    found.rows = std::move(fewer);
    found.w = trial.w;
  }
}

}  // namespace

FoundSet search_set(const Problem& problem, const Fit& fitted, const SearchGoal& goal, Index most_rows) {
  FoundSet found{{}, {0}, {goal.value(fitted.w)}, fitted.w};
  constexpr int fewest_rows_left = 3;  // ranking deletes one more, and a fit needs two
  most_rows = std::min(most_rows, problem.rows() - fewest_rows_left);
  Progress progress("searching for a set of rows", most_rows);
  while (std::ssize(found.rows) < most_rows && !found.reached) {
    const auto ranked = rank_rows(problem, found.rows, found.w, goal);
    if (ranked.empty()) break;
    const double value = found.values.back();
    Index size = std::min({batch_size(ranked, std::ssize(found.rows), value - goal.enough.value_or(-infinity)),
                           most_rows - std::ssize(found.rows), std::ssize(ranked)});
    for (; size > 0; size /= 2) {
      std::vector<Index> more = found.rows;
      for (Index k = 0; k < size; ++k) more.push_back(ranked[k].first);
      const Solution trial = solve(problem.without(more), found.w, default_tolerance);
      if (trial.outcome != Outcome::converged || !(goal.value(trial.w) < value)) continue;
      found.rows = std::move(more);
      found.w = trial.w;
      break;
    }
    if (size == 0) break;
    progress.advance(size);
    found.sizes.push_back(static_cast<double>(found.rows.size()));
    found.values.push_back(goal.value(found.w));
    found.reached = goal.enough && found.values.back() < *goal.enough;
  }
  if (found.reached || !goal.enough) put_back_needless(problem, goal, found);
  found.w = fit(problem.without(found.rows), to_rounding).w;
  found.reached = goal.enough && goal.value(found.w) < *goal.enough;
  return found;
}

}  // namespace ermine
