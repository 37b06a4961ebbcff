#include <algorithm>

#include <ermine/deletion/block_solver.hpp>
#include <ermine/deletion/deleted_gradients.hpp>
#include <ermine/numerics/anderson.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/problem/kinks.hpp>
#include <ermine/problem/prox_jacobian.hpp>

namespace ermine {
namespace {

/// Past steps that a track remembers. Each costs two vectors for every row of a block.
constexpr int anderson_memory = 10;

/// A row that is not solved by then is refitted.
constexpr int most_prox_sweeps = 300;
/// The error is estimated as this many times the latest step's length. A step uses the full fit's Hessian, and
/// falls short where coefficients that enter or regroup make the deletion's own Hessian flatter. This is an
/// allowance and no proof: a larger one is safer, and costs more sweeps.
constexpr double flatness_allowance = 30;
/// These steps are not exact, so a row counts as on a kink within this wider share of its move.
constexpr double near_kink = 1e-5;

struct ProxTrack {
  Index row;
  Vector u;
  Vector w;
  Anderson anderson{anderson_memory};
  ChangeSize first_step;
  ChangeSize latest_step{infinity};
  ChangeSize size;          ///< of the change of w
  double flatness = 1;      ///< a bound on its least curvature, relative to the full fit's
  double error = infinity;  ///< relative
  double least_length = infinity;
  int idle_sweeps = 0;  ///< since its steps last halved

  bool flat_intercept = false;  ///< no row has curvature, so only a refit can tell whether the answer is unique

  [[nodiscard]] bool solved() const { return error <= deletion_tolerance && !flat_intercept; }
};

/// How much flatter the loss is along each column when others follow it. It is measured among the most urgent
/// columns, as many as half the rows. Their median stands for the rest, and for columns that the others
/// determine exactly, such as dummies, whose split the loss does not see.
Vector variance_inflation(const Problem& problem, const Vector& curvatures, const Vector& urgency) {
  std::vector<Index> chosen = ascending_order(in((-urgency).eval()));
  chosen.resize(std::min(std::ssize(chosen), problem.rows() / 2));
  Matrix inverse = weighted_gram(columns_of(problem.x(), chosen), curvatures);
  const Vector diagonal = inverse.diagonal();
  // Makes the matrix regular. A column that the others determine exactly then shows an inflation near 1e8, and
  // is told by that.
  constexpr double relative_ridge = 1e-8;
  constexpr double least_diagonal = 1e-100;  // for a column of zeros
  inverse.diagonal() = (1 + relative_ridge) * diagonal.array() + least_diagonal;
  Vector all = Vector::Ones(problem.columns());
  if (!invert_in_place(inverse)) return all;
  Vector own = diagonal.cwiseProduct(inverse.diagonal());
  constexpr double determined_inflation = 1e6;
  own = (own.array() < determined_inflation).select(own, 1);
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
  [[nodiscard]] ChangeSize size_of_step(const ProxTrack& track, const Vector& step,
                                        const Vector& residual) const;
  /// Judges a track by its step, and takes that step unless it is solved. False once it has ended, either way.
  bool advance(ProxTrack& track, const Vector& step, ChangeSize typical) const;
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
  constexpr double least_curvature = 1e-3;  // keeps the steps finite where few rows have curvature
  const double curvature = std::max(least_curvature, local_.curvatures.sum() / total_weight_);
  const Vector squares = problem.features->rms().cwiseAbs2();
  lone_steps_ = (curvature * squares).cwiseInverse();
  step_ = std::max(1 / squares.head(problem.penalised()).mean(), precise_step(problem, job.w)) / curvature;

  const Vector urgency = (job.w - step_ / total_weight_ * gradients_.whole()).cwiseAbs();
  const Vector inflation = variance_inflation(problem, local_.curvatures, urgency);
  // The error estimate multiplies every step by flatness_allowance. A column's step is lengthened only where
  // that would not cover this many times its inflation.
  constexpr int inflation_margin = 5;
  long_steps_ = lone_steps_.cwiseProduct((inflation_margin / flatness_allowance * inflation).cwiseMax(1));
  if (free_.size() == 0) return;
  local_.factor.whiten(free_);
  free_ *= std::sqrt(total_weight_);
  constexpr int most_lengthening = 10;  // the coefficients that the prox holds still need a short step
  step_ = std::clamp(std::sqrt(step_ * free_.squaredNorm() / static_cast<double>(free_.cols())), step_,
                     most_lengthening * step_);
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
  Vector total_curvatures = Vector::Zero(points.rows());
  const auto count_losses = [&](Index k, Index first, In z) {
    const Index size = std::ssize(z);
    Vector now = least_curvatures(problem, first, z, local_.z, near_kink);
    const Vector lost = local_.curvatures.segment(first, size) - now;
    if (deleted[k] >= first && deleted[k] < first + size) now[deleted[k] - first] = 0;
    total_curvatures[k] += now.sum();
    tracks[k]->flatness -= lost.cwiseMax(0).dot(local_.reach.segment(first, size));
  };
  Matrix residuals = at_fit ? gradients_.at_fit(deleted) : gradients_.at(points, deleted, count_losses);
  const bool may_be_flat = !at_fit && problem.intercept() && has_kinks(*problem.loss);
  for (Index k = 0; k < residuals.rows(); ++k) {
    tracks[k]->flat_intercept = may_be_flat && total_curvatures[k] == 0;
    residuals.row(k) /= total_weight_ - problem.weights[deleted[k]];
    residuals.row(k) += (tracks[k]->u - tracks[k]->w) / step_;
  }
  return residuals;
}

ChangeSize ProxSolver::size_of_step(const ProxTrack& track, const Vector& step, const Vector& residual) const {
  // A step understates how far a column has to go if it is small for t, or parts from a near copy.
  const Vector own_step = residual.cwiseProduct((track.w.array() != 0).select(long_steps_, lone_steps_));
  // Rounding hides some of (u - w) / t, and all of it once a track has run far enough away.
  const Vector hidden = epsilon / step_ * track.u.cwiseProduct(lone_steps_);
  const auto size_of = [&](const Vector& change) { return ChangeSize::of(job_.problem, change); };
  return size_of(step).at_least(size_of(own_step)).at_least(size_of(hidden));
}

bool ProxSolver::advance(ProxTrack& track, const Vector& step, ChangeSize typical) const {
  // The error is relative to the size of the change. Under a loss of bounded slope, a track can run far away in
  // short steps, and would then look accurate. So the size counts only up to a few times the first step,
  // corrected for the row's leverage.
  constexpr int plausible_first_steps = 3;
  const ChangeSize plausible = track.first_step.times(plausible_first_steps / gap(track.row));
  const double length = ErrorScale(job_.w, typical.capped_at(plausible))
                            .relative(track.latest_step, track.size.capped_at(plausible));
  constexpr double least_flatness = 1e-4;  // the bound can fall to 0 or below, where it says nothing
  track.error = flatness_allowance * length / std::max(least_flatness, track.flatness);
  if (!(track.error > deletion_tolerance)) return false;
  if (track.latest_step.whole() < track.least_length / 2) {
    track.least_length = track.latest_step.whole();
    track.idle_sweeps = 0;
  }
  track.u = track.anderson.next(track.u, step);
  track.w = apply_prox(job_.problem, track.u, step_);
  track.size = ChangeSize::of(job_.problem, track.w - job_.w);
  constexpr int most_idle_sweeps = 31;  // a track whose steps take longer to halve is left to a refit
  return std::isfinite(track.size.whole()) && ++track.idle_sweeps <= most_idle_sweeps;
}

std::vector<Index> ProxSolver::solve(const std::vector<Index>& rows) const {
  std::vector<ProxTrack> tracks;
  tracks.reserve(rows.size());
  std::vector<ProxTrack*> moving;
  for (const Index i : rows) {
    tracks.push_back({i, job_.w - step_ / total_weight_ * gradients_.whole(), job_.w});
    // With a leverage nearer 1, only a refit can tell if the other rows fit uniquely.
    constexpr double least_gap = 1e-3;
    if (gap(i) > least_gap) moving.push_back(&tracks.back());
  }
  for (int sweep = 0; sweep < most_prox_sweeps && !moving.empty(); ++sweep) {
    const Matrix residuals = residuals_of(moving, sweep == 0);
    const Matrix steps = steps_for(residuals);
    std::vector<ChangeSize> step_sizes;
    for (Index k = 0; k < steps.rows(); ++k)
      step_sizes.push_back(size_of_step(*moving[k], steps.row(k), residuals.row(k)));
    const ChangeSize typical_step = median_size(step_sizes);
    std::vector<ChangeSize> sizes;
    for (const ProxTrack& track : tracks) {
      const double share = ErrorScale(job_.w, {}).relative(track.latest_step, track.size);
      sizes.push_back(share * flatness_allowance < 1 ? track.size : ChangeSize());
    }
    const ChangeSize typical = cautious_size(sizes);
    for (Index k = 0; k < steps.rows(); ++k) {
      moving[k]->latest_step = step_sizes[k];
      if (sweep == 0) moving[k]->first_step = step_sizes[k].at_least(typical_step);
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
