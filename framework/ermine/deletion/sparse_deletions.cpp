#include <algorithm>
#include <mutex>

#include <ermine/base/progress.hpp>
#include <ermine/deletion/block_solver.hpp>

namespace ermine {

std::optional<RouteResult> sparse_deletions(const DeletionJob& job, Effort effort) {
  const Problem& problem = job.problem;
  std::optional<LocalModel> local = LocalModel::active(problem, job.w, job.z);
  if (!local) return std::nullopt;
  RouteResult result{local->leverage(), job.set_aside};
  std::vector<Index> rows = index_range(problem.rows());
  if (job.set_aside.size() == rows.size()) result.unsolved = std::exchange(rows, {});
  std::erase_if(result.unsolved, [&](Index i) { return !job.share.owns(i); });
  if (rows.empty()) return result;
  for (const Index i : job.set_aside) std::erase(rows, i);
  const bool elastic = problem.penalty->elastic().has_value();
  const bool one_step = elastic && effort == Effort::one_step;
  const auto solver =
      elastic ? elastic_solver(job, std::move(*local), one_step) : prox_solver(job, std::move(*local));
  Progress progress("deleting rows", problem.rows());
  std::mutex mutex;
  // Each deletion in a block holds a tile of predictions and some vectors of coefficients. The block is sized
  // to bound that memory, yet to keep the products fast and give two threads a block each.
  constexpr int block_entries = 4000000;
  constexpr int tile_rows = 1024;  // as in DeletedGradients::at
  constexpr int smallest_block = 16;
  constexpr int largest_block = 256;
  const Index block =
      std::clamp<Index>(block_entries / (std::min<Index>(problem.rows(), tile_rows) + problem.columns()),
                        smallest_block, std::clamp<Index>(problem.rows() / 2, smallest_block, largest_block));
  parallel_blocks(
      std::ssize(rows), block,
      [&](Index first, Index size) {
        const std::vector<Index> unsolved = solver->solve({rows.begin() + first, rows.begin() + first + size});
        progress.advance(size);
        const std::lock_guard lock(mutex);
        result.unsolved.insert(result.unsolved.end(), unsolved.begin(), unsolved.end());
        if (one_step) result.approximated += size - std::ssize(unsolved);
      },
      job.share);
  return result;
}

}  // namespace ermine
