#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/deletion/active_set_model.hpp>
#include <ermine/deletion/block_solver.hpp>
#include <ermine/deletion/deleted_gradients.hpp>
#include <ermine/problem/kinks.hpp>

namespace ermine {
namespace {

/// The method usually ends in a few rounds, but it can cycle. A row that is not done by then is refitted.
constexpr int most_rounds = 30;

/// One deletion under the primal-dual active-set method: a Newton step with the signs fixed; then a coefficient
/// that changed sign is held at zero, and one at zero whose gradient exceeds l1 is freed.
struct SparseTrack {
  Index row;
  Vector w;
  Vector signs;
  Vector first_change;
  ChangeSize size;  ///< of the change of w
  ChangeSize step{infinity};
  ChangeSize last_step;
  double error = infinity;  ///< on the ErrorScale
  bool settled = false;     ///< whether the signs have stopped changing
  bool failed = false;
};

class ElasticSolver : public BlockSolver {
 public:
  ElasticSolver(const DeletionJob& job, LocalModel local, bool one_step)
      : job_(job),
        problem_(job.problem),
        model_(problem_, support_of(problem_, job.w), std::move(local)),
        gradients_(job, model_.local()),
        weights_(*problem_.penalty->elastic()),
        total_weight_(problem_.weights.sum()),
        one_step_(one_step) {}

  [[nodiscard]] std::vector<Index> solve(const std::vector<Index>& rows) const override {
    std::vector<SparseTrack> tracks;
    tracks.reserve(rows.size());
    std::vector<SparseTrack*> moving;
    for (const Index i : rows)
      moving.push_back(&tracks.emplace_back(SparseTrack{i, job_.w, job_.w.cwiseSign()}));
    ErrorScale scale(job_.w, {});
    for (int round = 0; round < most_rounds && !moving.empty(); ++round) {
      check_interrupt();
      advance(moving, round == 0);
      scale = error_scale(tracks);
      for (SparseTrack* track : moving) track->error = error_of(*track, scale);
      std::erase_if(
          moving, [](const SparseTrack* track) { return track->failed || track->error <= deletion_tolerance; });
    }
    std::vector<Index> unsolved;
    for (SparseTrack* track : moving) track->failed = true;
    for (const SparseTrack& track : tracks) {
      if (track.failed) unsolved.push_back(track.row);
    }
    std::erase_if(tracks, [](const SparseTrack& track) { return track.failed; });
    DeletionBlock block{{}, Matrix(std::ssize(tracks), problem_.columns()), Vector(std::ssize(tracks))};
    for (Index k = 0; const SparseTrack& track : tracks) {
      block.rows.push_back(track.row);
      block.changes.row(k) = one_step_ ? track.first_change : Vector(track.w - job_.w);
      const Vector left_out = track.w - job_.w - block.changes.row(k).transpose();
      block.inexactness[k++] = track.error + scale.relative(ChangeSize::of(problem_, left_out), track.size);
    }
    if (!tracks.empty()) job_.sink(block);
    return unsolved;
  }

 private:
  /// Once the signs have stopped changing, the steps converge to the answer. If each is at most 0.6 of the one
  /// before, all later ones add up to at most 0.6 / (1 - 0.6) = 1.5 times the latest. The estimate is twice
  /// that, as the rate is judged from only two steps.
  [[nodiscard]] double error_of(const SparseTrack& track, const ErrorScale& scale) const {
    constexpr double slowest_rate = 0.6;
    const double length = scale.relative(track.step, track.size);
    const bool shrinks = length < slowest_rate * scale.relative(track.last_step, track.size);
    constexpr double step_rounding = 1e-13;  // relative to |w|; such a step cannot be expected to shrink
    const bool only_rounding = track.step.whole() < step_rounding * job_.w.norm();
    constexpr int steps_to_come = 3;
    return track.settled && (shrinks || only_rounding) ? steps_to_come * length : infinity;
  }

  /// A track that may be running away must not loosen the others' aim, so it counts as 0.
  [[nodiscard]] ErrorScale error_scale(const std::vector<SparseTrack>& tracks) const {
    const ErrorScale own_size(job_.w, {});
    std::vector<ChangeSize> sizes;
    for (const SparseTrack& track : tracks)
      sizes.push_back(!track.failed && error_of(track, own_size) < settled_share ? track.size : ChangeSize());
    return {job_.w, cautious_size(sizes)};
  }

  /// The true gradient of each track's summed loss, and the rows whose curvature has changed.
  Matrix sweep(const std::vector<SparseTrack*>& tracks, bool at_fit,
               std::vector<ActiveSetModel::Events>& events) const {
    const LocalModel& local = model_.local();
    Matrix points(std::ssize(tracks), problem_.columns());
    std::vector<Index> deleted;
    for (Index k = 0; k < points.rows(); ++k) {
      points.row(k) = tracks[k]->w;
      deleted.push_back(tracks[k]->row);
      events[k] = {{deleted[k]}, {-local.curvatures[deleted[k]]}};
    }
    if (at_fit) return gradients_.at_fit(deleted);
    // A smooth loss changes every curvature a little; the steps converge without the small changes.
    constexpr double least_leverage_change = 0.03;  // a row's change of curvature times its reach
    const double least_change = problem_.loss->traits().piecewise_quadratic ? 0 : least_leverage_change;
    return gradients_.at(points, deleted, [&](Index k, Index first, In z) {
      const Vector curvatures = least_curvatures(problem_, first, z, local.z, on_kink);
      for (Index j = first; j < first + curvatures.size(); ++j) {
        const double change = curvatures[j - first] - local.curvatures[j];
        if (j == deleted[k] || change == 0 || std::abs(change) * local.reach[j] < least_change) continue;
        events[k].rows.push_back(j);
        events[k].curvature_changes.push_back(change);
      }
    });
  }

  /// Updates the signs, lists the coefficients' events, and adds the penalty to the gradient.
  void choose_signs(SparseTrack& track, MatrixOut gradient, bool first, ActiveSetModel::Events& events) const {
    const double total = total_weight_ - problem_.weights[track.row];
    const double threshold = total * weights_.l1;
    track.settled = !first;
    for (Index k = 0; k < problem_.penalised(); ++k) {
      double& sign = track.signs[k];
      gradient(0, k) += total * weights_.l2 * track.w[k];
      const bool leaves = sign * track.w[k] < 0;
      constexpr double tie_margin = 1e-12;  // so that rounding cannot free and hold a coefficient by turns
      const bool enters = sign == 0 && !first && std::abs(gradient(0, k)) > threshold * (1 + tie_margin);
      if (leaves || enters) {
        sign = leaves ? 0 : -std::copysign(1, gradient(0, k));
        track.settled = false;
      }
      gradient(0, k) += threshold * sign;
      if (model_.in_support(k) && sign == 0) events.held.push_back(k);
      if (!model_.in_support(k) && (sign != 0 || track.w[k] != 0)) events.outside.push_back(k);
    }
  }

  void advance(const std::vector<SparseTrack*>& tracks, bool first) const {
    const Index count = std::ssize(tracks);
    std::vector<ActiveSetModel::Events> events(count);
    Matrix gradients = sweep(tracks, first, events);
    for (Index k = 0; k < count; ++k) choose_signs(*tracks[k], gradients.row(k), first, events[k]);
    Matrix whitened = gradients(Eigen::all, model_.support());
    model_.local().factor.whiten(whitened);
    Matrix steps = Matrix::Zero(count, problem_.columns());
    for (Index k = 0; k < count; ++k) {
      SparseTrack& track = *tracks[k];
      // With more events than this, a refit is cheaper.
      constexpr int spare_events = 60;
      constexpr int events_per_coefficient = 2;
      const auto many = std::ssize(events[k].rows) + std::ssize(events[k].outside) >
                        spare_events + events_per_coefficient * whitened.cols();
      track.failed = many || !model_.solve(events[k], track.w, track.signs, gradients.row(k), whitened.row(k),
                                           steps.row(k));
    }
    model_.local().factor.unwhiten(whitened);
    steps(Eigen::all, model_.support()) = whitened;
    for (Index k = 0; k < count; ++k) {
      SparseTrack& track = *tracks[k];
      track.w += steps.row(k).transpose();
      auto penalised = track.w.head(problem_.penalised());
      penalised = (track.signs.head(problem_.penalised()).array() == 0).select(0, penalised);
      if (first) track.first_change = track.w - job_.w;
      track.size = ChangeSize::of(problem_, track.w - job_.w);
      track.last_step = std::exchange(track.step, ChangeSize::of(problem_, steps.row(k)));
      track.failed = track.failed || !std::isfinite(track.step.whole());
    }
  }

  const DeletionJob& job_;
  const Problem& problem_;
  ActiveSetModel model_;
  DeletedGradients gradients_;
  ElasticWeights weights_;
  double total_weight_;
  bool one_step_;
};

}  // namespace

std::unique_ptr<BlockSolver> elastic_solver(const DeletionJob& job, LocalModel local, bool one_step) {
  return std::make_unique<ElasticSolver>(job, std::move(local), one_step);
}

}  // namespace ermine
