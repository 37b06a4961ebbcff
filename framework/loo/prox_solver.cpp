#include <algorithm>

#include <ermine/fit/prox_jacobian.hpp>
#include <ermine/loo/block_solver.hpp>
#include <ermine/loo/deleted_gradients.hpp>
#include <ermine/numerics/anderson.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

constexpr int most_prox_sweeps = 300;
/// The error is taken to be so many steps' lengths, as coefficients that enter or regroup may flatten the
/// Hessian.
constexpr double flatness_allowance = 30;

struct ProxTrack {
  Index row;
  Vector u;
  Vector w;
  Anderson anderson{10};
  double first_length = 0;
  double size = 0;           ///< of the change of w
  double flatness = 1;       ///< a bound on its least curvature, relative to the full fit's
  double error = infinity;   ///< relative
  double length = infinity;  ///< of the latest step
  double least_length = infinity;
  int idle_sweeps = 0;  ///< since its steps last halved

  [[nodiscard]] bool solved() const { return error <= deletion_tolerance; }
};

/// How much flatter the loss is along each column when others follow it. It is measured among the most urgent
/// columns, as many as half the rows. Their median stands for the rest, and for columns that the others
/// determine exactly, such as dummies, whose split the loss does not see.
Vector variance_inflation(const Problem& problem, const Vector& curvatures, const Vector& urgency) {
  std::vector<Index> chosen = ascending_order(in((-urgency).eval()));
  chosen.resize(std::min(std::ssize(chosen), problem.rows() / 2));
  Matrix inverse = weighted_gram(columns_of(problem.x(), chosen), curvatures);
  const Vector diagonal = inverse.diagonal();
  inverse.diagonal() = (1 + 1e-8) * diagonal.array() + 1e-100;
  Vector all = Vector::Ones(problem.columns());
  if (!invert_in_place(inverse)) return all;
  Vector own = diagonal.cwiseProduct(inverse.diagonal());
  own = (own.array() < 1e6).select(own, 1);
  all.setConstant(median(to_std(own)));
  all(chosen) = all(chosen).cwiseMax(own);
  return all;
}

/// Deletions under any penalty, from its prox alone. With w = prox(u) at any step t, a minimum is a root of
///
///     N(u) = gradient(w) + (u - w) / t,
///
/// whose Jacobian is H J + (I - J) / t. Every deletion steps with the full fit's Jacobian, and Anderson's
/// method learns what its own lacks: the deleted row, and the coefficients that leave, enter or regroup. A
/// block's gradients are two matrix products.
class ProxSolver : public BlockSolver {
 public:
  ProxSolver(const DeletionJob& job, LocalModel local);

  [[nodiscard]] std::vector<Index> solve(const std::vector<Index>& rows) const override;

 private:
  /// 1 - leverage
  [[nodiscard]] double gap(Index i) const { return 1 - local_.curvatures[i] * local_.reach[i]; }
  /// N for each track. It also sets their flatness.
  [[nodiscard]] Matrix residuals_of(const std::vector<ProxTrack*>& tracks, bool at_fit) const;
  /// Judges a track by its step, and takes that step unless it is solved. False once it has ended, either way.
  bool advance(ProxTrack& track, const Vector& step, double typical) const;
  /// From values of N to Newton steps in u.
  [[nodiscard]] Matrix steps_for(const Matrix& residuals) const;

  const DeletionJob& job_;
  LocalModel local_;
  double total_weight_;
  double step_;  ///< t
  DeletedGradients gradients_;
  Vector lone_steps_;  ///< each coefficient's inverse curvature when it moves alone
  Vector long_steps_;  ///< a longer one where correlated columns may follow it
  Matrix free_;    ///< V: the directions in which w is free, scaled so that V V' inverts the Hessian on them
  Matrix lifted_;  ///< (I - t H) V
};

ProxSolver::ProxSolver(const DeletionJob& job, LocalModel local)
    : job_(job),
      local_(std::move(local)),
      total_weight_(job.problem.weights.sum()),
      gradients_(job, local_),
      free_(local_.directions) {
  const Problem& problem = job.problem;
  // Steps do best where a coefficient's slope in N is about the same whether the prox holds it or not. Its
  // inverse curvature is least when it moves alone, and greatest when the free ones follow it; t lies between.
  const double curvature = std::max(1e-3, local_.curvatures.sum() / total_weight_);
  const Vector squares = problem.features->rms().cwiseAbs2();
  lone_steps_ = (curvature * squares).cwiseInverse();
  step_ = std::max(1 / squares.head(problem.penalised()).mean(), precise_step(problem, job.w)) / curvature;

  const Vector urgency = (job.w - step_ / total_weight_ * gradients_.whole()).cwiseAbs();
  const Vector inflation = variance_inflation(problem, local_.curvatures, urgency);
  long_steps_ = lone_steps_.cwiseProduct((5 / flatness_allowance * inflation).cwiseMax(1));
  if (free_.size() == 0) return;
  local_.factor.whiten(free_);
  free_ *= std::sqrt(total_weight_);
  step_ =
      std::clamp(std::sqrt(step_ * free_.squaredNorm() / static_cast<double>(free_.cols())), step_, 10 * step_);
  const Matrix responses = local_.curvatures.asDiagonal() * local_.whitened;
  lifted_ = free_ - step_ / std::sqrt(total_weight_) * (problem.x().transpose() * responses);
}

// w moves by -V V' N, and u by that less t times what is then left of N.
Matrix ProxSolver::steps_for(const Matrix& residuals) const {
  Matrix steps = -step_ * residuals;
  if (free_.size() > 0) steps.noalias() -= (residuals * free_) * lifted_.transpose();
  return steps;
}

// In every direction, the Hessian keeps at least 1 - (the leverage that rows have lost) of its curvature.
Matrix ProxSolver::residuals_of(const std::vector<ProxTrack*>& tracks, bool at_fit) const {
  const Problem& problem = job_.problem;
  Matrix points(std::ssize(tracks), problem.columns());
  std::vector<Index> deleted;
  for (ProxTrack* track : tracks) {
    points.row(std::ssize(deleted)) = track->w;
    deleted.push_back(track->row);
    track->flatness = gap(track->row);
  }
  Vector now;
  const auto count_losses = [&](Index k, Index first, In z) {
    const Index size = std::ssize(z);
    now.resize(size);
    problem.loss->curvature(z, in(problem.y).subspan(first, size), out(now));
    const auto lost =
        local_.curvatures.segment(first, size) - problem.weights.segment(first, size).cwiseProduct(now);
    tracks[k]->flatness -= lost.cwiseMax(0).dot(local_.reach.segment(first, size));
  };
  Matrix residuals = at_fit ? gradients_.at_fit(deleted) : gradients_.at(points, deleted, count_losses);
  for (Index k = 0; k < residuals.rows(); ++k) {
    residuals.row(k) /= total_weight_ - problem.weights[deleted[k]];
    residuals.row(k) += (tracks[k]->u - tracks[k]->w) / step_;
  }
  return residuals;
}

bool ProxSolver::advance(ProxTrack& track, const Vector& step, double typical) const {
  // Under a loss of bounded slope, steps stay short while a track runs away: its size must not excuse them.
  const double scale = std::min(std::max(track.size, typical), 3 * track.first_length / gap(track.row));
  track.error = flatness_allowance * track.length / std::max(1e-4, track.flatness) / scale;
  if (track.solved() || std::isnan(track.error)) return false;
  if (track.length < track.least_length / 2) {
    track.least_length = track.length;
    track.idle_sweeps = 0;
  }
  track.u = track.anderson.next(track.u, step);
  track.w = apply_prox(job_.problem, track.u, step_);
  track.size = (track.w - job_.w).norm();
  return std::isfinite(track.size) && ++track.idle_sweeps <= 31;
}

std::vector<Index> ProxSolver::solve(const std::vector<Index>& rows) const {
  std::vector<ProxTrack> tracks;
  tracks.reserve(rows.size());
  std::vector<ProxTrack*> moving;
  for (const Index i : rows) {
    tracks.push_back({i, job_.w - step_ / total_weight_ * gradients_.whole(), job_.w});
    if (gap(i) > 1e-3) moving.push_back(&tracks.back());  // else only a refit can tell if the rest fit uniquely
  }
  const double least_scale = 1e-9 * job_.w.norm() + 1e-300;
  for (int sweep = 0; sweep < most_prox_sweeps && !moving.empty(); ++sweep) {
    const Matrix residuals = residuals_of(moving, sweep == 0);
    const Matrix steps = steps_for(residuals);
    Vector lengths = steps.rowwise().norm();
    for (Index k = 0; k < lengths.size(); ++k) {
      // A step understates how far a column has to go if it is small for t, or parts from a near copy.
      const Vector own_steps = (moving[k]->w.array() != 0).select(long_steps_, lone_steps_);
      lengths[k] = std::max(lengths[k], residuals.row(k).cwiseProduct(own_steps.transpose()).norm());
    }
    const double typical_length = std::max(median(to_std(lengths)), least_scale);
    std::vector<double> sizes;
    for (const ProxTrack& track : tracks) sizes.push_back(track.length < 0.03 * track.size ? track.size : 0);
    const double typical = std::max(median(sizes), least_scale);
    for (Index k = 0; k < steps.rows(); ++k) {
      // Rounding hides some of (u - w) / t, and all of it once a track has run far enough away.
      moving[k]->length = lengths[k] + epsilon * moving[k]->u.cwiseProduct(lone_steps_).norm() / step_;
      if (sweep == 0) moving[k]->first_length = std::max(lengths[k], typical_length);
      if (!advance(*moving[k], steps.row(k), typical)) moving[k] = nullptr;
    }
    std::erase(moving, nullptr);
  }
  std::vector<Index> unsolved;
  for (const ProxTrack& track : tracks) {
    if (!track.solved()) unsolved.push_back(track.row);
  }
  std::erase_if(tracks, [](const ProxTrack& track) { return !track.solved(); });
  DeletionBlock block{{}, Matrix(std::ssize(tracks), job_.w.size()), Vector(std::ssize(tracks))};
  for (Index k = 0; const ProxTrack& track : tracks) {
    block.rows.push_back(track.row);
    block.changes.row(k) = track.w - job_.w;
    block.inexactness[k++] = track.error;
  }
  if (!tracks.empty()) job_.sink(block);
  return unsolved;
}

}  // namespace

std::unique_ptr<BlockSolver> prox_solver(const DeletionJob& job, LocalModel local) {
  return std::make_unique<ProxSolver>(job, std::move(local));
}

}  // namespace ermine
