#include <algorithm>
#include <mutex>
#include <numeric>

#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/deletion/one_step_bound.hpp>
#include <ermine/deletion/sweeps.hpp>

namespace ermine {
namespace {

/// Up to this many rows, the error of one step is measured by a sweep; beyond it, it is bounded.
constexpr Index most_rows_swept = 20000;

/// Leverage belongs to the Hessian at w. A piecewise quadratic loss with equal weights then gets a second
/// model, with the deletions' own penalty, so that no remainder is left but that of the kinks.
std::optional<LocalModel> anchor(const DeletionJob& job, Vector& leverage) {
  const Problem& problem = job.problem;
  const double lambda = ridge_strength(*problem.penalty).value();
  const double total = problem.weights.sum();
  const bool second = lambda > 0 && problem.loss->traits().piecewise_quadratic && problem.equal_weights();
  Matrix gram = second ? weighted_gram(problem.x(), problem.curvatures(job.z)) : Matrix();
  std::optional<LocalModel> local =
      LocalModel::at(problem, job.z, problem.x(), problem.on_penalised(lambda * total), gram);
  if (!local) return std::nullopt;
  leverage = local->leverage();
  if (!second) return local;
  local.reset();
  return LocalModel::at(problem, job.z, problem.x(),
                        problem.on_penalised(lambda * (total - problem.weights[0])), std::move(gram));
}

class RidgeRoute {
 public:
  RidgeRoute(const DeletionJob& job, LocalModel local, RouteResult& result)
      : job_(job),
        model_(job, std::move(local)),
        result_(result),
        progress_("deleting rows", job.problem.rows() / job.share.parts) {
    result_.typical_change = model_.typical_step();
  }

  void run(Effort effort) {
    std::vector<char> set_aside(job_.problem.rows());
    for (const Index i : job_.set_aside) set_aside[i] = 1;
    std::vector<Index> rows;
    for (Index i = 0; i < job_.problem.rows(); ++i) {
      // Rounding may use up half of the tolerance. A row that would need more is refitted.
      const bool quick = set_aside[i] == 0 && model_.rounding(i) < deletion_tolerance / 2;
      if (quick) {
        rows.push_back(i);
      } else if (share_.owns(i)) {
        result_.unsolved.push_back(i);
      }
    }
    const Loss& loss = *job_.problem.loss;
    if (is_quadratic(loss) && !model_.shifted())
      return in_blocks(rows, [&](const auto& some) { closed_form(some); });
    const bool kinked = loss.traits().piecewise_quadratic;
    const bool bounded = !kinked && effort != Effort::exact && job_.problem.rows() > most_rows_swept;
    // Where one step was asked for, its bound serves as the error's estimate up to here. A larger error is
    // measured by sweeps.
    constexpr double loosest_bound = 0.05;
    if (bounded)
      rows = one_step_where_bounded(rows, effort == Effort::one_step ? loosest_bound : one_step_limit);
    if (rows.empty()) return;
    const auto sweeper = kinked ? kink_sweeper(model_) : smooth_sweeper(model_);
    const bool one_step = effort == Effort::one_step && !is_quadratic(loss);
    // One step is judged by a rough answer. With kinks, only the exact one shows whether there is any.
    std::optional<double> roughness;
    // A fraction of the distance from one step: enough to tell that distance's size.
    constexpr double rough_accuracy = 0.3;
    if (one_step) roughness = kinked ? 0 : rough_accuracy;
    in_blocks(rows, [&](const auto& some) { by_sweeps(*sweeper, some, roughness); });
  }

 private:
  void in_blocks(const std::vector<Index>& rows, const std::function<void(const std::vector<Index>&)>& task) {
    const Index count = std::ssize(rows);
    // Two blocks keep two threads busy. A block must be large enough for fast products, and small enough that
    // its tracks take little memory.
    constexpr int smallest_block = 32;
    constexpr int largest_block = 512;
    parallel_blocks(
        count, std::clamp<Index>(count / 2 + 1, smallest_block, largest_block),
        [&](Index first, Index size) {
          task({rows.begin() + first, rows.begin() + first + size});
        },
        std::exchange(share_, {}));  // rows that come back for a second pass are this process's own
  }

  [[nodiscard]] Matrix starts(const std::vector<Index>& rows) const {
    Matrix all(std::ssize(rows), job_.problem.columns());
    for (Index k = 0; k < all.rows(); ++k) all.row(k) = model_.one_step(rows[k]);
    return all;
  }

  /// Takes changes in whitened coordinates.
  void deliver(DeletionBlock block) {
    const LocalModel& local = model_.local();
    const Vector whitened_squares = block.changes.rowwise().squaredNorm();
    local.factor.unwhiten(block.changes);
    for (Index k = 0; k < block.changes.rows(); ++k) block.inexactness[k] += model_.rounding(block.rows[k]);
    if (is_quadratic(*job_.problem.loss)) {
      block.movement = local.ridge * block.changes.leftCols(job_.problem.penalised()).rowwise().squaredNorm();
      for (Index k = 0; k < block.changes.rows(); ++k) {
        block.movement[k] =
            movement_from(job_.problem, whitened_squares[k], block.movement[k], local.curvatures[0]);
      }
    }
    if (!block.rows.empty()) job_.sink(block);
    progress_.advance(std::ssize(block.rows));
  }

  void closed_form(const std::vector<Index>& rows) {
    deliver({rows, starts(rows), Vector::Zero(std::ssize(rows))});
  }

  /// Gives back the rows whose one step may be off by more than `limit`.
  std::vector<Index> one_step_where_bounded(const std::vector<Index>& rows, double limit) {
    const OneStepBound bound(model_);
    std::vector<Index> rest;
    in_blocks(rows, [&](const std::vector<Index>& some) {
      const Matrix changes = starts(some);
      const Vector errors = bound.relative_errors(some, changes);
      std::vector<Index> places;
      std::vector<Index> kept;
      std::unique_lock lock(mutex_);
      for (Index k = 0; k < errors.size(); ++k) {
        if (errors[k] <= limit) {
          places.push_back(k);
          kept.push_back(some[k]);
        } else {
          rest.push_back(some[k]);
        }
      }
      result_.approximated += std::ssize(kept);
      lock.unlock();
      deliver({kept, changes(places, Eigen::all), errors(places)});
    });
    std::sort(rest.begin(), rest.end());
    return rest;
  }

  /// With a `roughness`, it delivers one step, and how far that is from an answer of that relative accuracy.
  void by_sweeps(const Sweeper& sweeper, const std::vector<Index>& rows, std::optional<double> roughness) {
    const bool one_step = roughness.has_value();
    std::vector<Track> tracks = sweeper.solve(rows, deletion_tolerance, roughness);
    std::vector<Index> solved;
    {
      const std::lock_guard lock(mutex_);
      for (const Track& track : tracks) {
        if (track.state == Track::State::solved) {
          solved.push_back(track.row);
        } else {
          result_.unsolved.push_back(track.row);
        }
      }
      if (one_step) result_.approximated += std::ssize(solved);
    }
    std::erase_if(tracks, [](const Track& track) { return track.state != Track::State::solved; });
    DeletionBlock block{solved, Matrix(std::ssize(solved), job_.problem.columns()), Vector(std::ssize(solved))};
    for (Index k = 0; k < block.changes.rows(); ++k) {
      block.changes.row(k) = one_step ? model_.one_step(solved[k]) : tracks[k].v;
      block.inexactness[k] = tracks[k].error + tracks[k].travelled;
    }
    deliver(std::move(block));
  }

  const DeletionJob& job_;
  DeletionModel model_;
  RouteResult& result_;
  Progress progress_;
  Share share_ = job_.share;
  std::mutex mutex_;
};

}  // namespace

std::optional<RouteResult> ridge_deletions(const DeletionJob& job, Effort effort) {
  RouteResult result;
  std::optional<LocalModel> local = anchor(job, result.leverage);
  if (!local) return std::nullopt;
  RidgeRoute(job, std::move(*local), result).run(effort);
  return result;
}

}  // namespace ermine
