#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/deletion/group_deletions.hpp>
#include <ermine/deletion/leave_one_out.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/solve/determined_fit.hpp>

namespace ermine {
namespace {

/// Sets are swept together, so that a pass over the rows is a matrix product.
constexpr Index sets_in_a_block = 32;
/// On very tall data, so many blocks are solved exactly between two looks at the error of one step.
constexpr Index blocks_in_a_wave = 4;
/// A set whose steps shrink more slowly than this is refitted. The error left after a step is then at most
/// 0.7 / 0.3 times that step.
constexpr double slowest_contraction = 0.7;
/// The last step, beside the whole change. It is far below the promised 1e-6, as whitened lengths understate
/// the directions of w that have little curvature.
constexpr double settled_step = 1e-10;
/// A flat direction is really open if it moves the other rows by less than this, beside the set's own.
constexpr double open_limit = 1e-11;

/// Solves, for each set G, with rho = -(its share of the weights), and t, u, t0 and Z as in DeletionModel:
///
///     t + v - sum_{i in G} (g_i + c_i b_i.v) b_i  +  sum_{j not in G} u_j b_j  +  rho (t0 + Z v)  =  0.
///
/// Every step uses the set's first Hessian, so the steps shrink by a steady factor that can be watched.
class SharedFactor {
 public:
  SharedFactor(const Problem& problem, const Vector& w, LocalModel local, const Groups& groups)
      : problem_(problem), local_(std::move(local)), groups_(groups), total_weight_(problem.weights.sum()) {
    const double ridge = ridge_strength(*problem.penalty).value() * total_weight_;
    Matrix pull = problem.on_penalised(ridge).cwiseProduct(w).transpose();
    local_.factor.whiten(pull);
    penalty_gradient_ = pull.transpose();
    gradient_ = local_.whitened.transpose() * local_.slopes + penalty_gradient_;
    // The rounding of the predictions, as a whitened length. No step can be resolved below it.
    rounding_ = epsilon * std::sqrt(local_.curvatures.dot(local_.z.cwiseAbs2()));
    if (ridge == 0) return;
    Matrix roots = Matrix::Identity(problem.penalised(), problem.columns());
    local_.factor.whiten(roots);
    penalty_hessian_ = weighted_gram(roots, Vector::Constant(roots.rows(), ridge));
    symmetrise(penalty_hessian_);
  }

  /// The sets, from the one whose first step is longest.
  [[nodiscard]] std::vector<Index> largest_first() const {
    Vector negated(std::ssize(groups_));
    parallel_for(negated.size(), [&](Index g) { negated[g] = -GroupStep(local_, groups_[g]).first().norm(); });
    return ascending_order(in(Vector(negated.array().isNaN().select(-infinity, negated))));
  }

  /// Enters those of `sets` that converge in `result`. Without the `remainder` u, that is one step for each.
  /// Returns the largest share of a change that was due to the remainder.
  double solve(std::span<const Index> sets, bool remainder, GroupDeletions& result) const {
    std::vector<Unsolved> unsolved;
    for (const Index g : sets) {
      Unsolved set{g, GroupStep(local_, groups_[g]), -problem_.weights(groups_[g]).sum() / total_weight_};
      set.v = Vector::Zero(problem_.columns());
      if (std::ssize(groups_[g]) < problem_.rows() && flat_is_open(set)) unsolved.push_back(std::move(set));
    }
    double remainder_share = 0;
    for (bool first = true; !unsolved.empty(); first = false) {
      const Matrix remainders =
          remainder && !first ? remainders_of(unsolved) : Matrix::Zero(std::ssize(unsolved), gradient_.size());
      std::vector<Unsolved> still;
      for (Index k = 0; Unsolved & set : unsolved) {
        const Vector own_remainder = remainders.row(k++);
        const double last_length = std::exchange(set.last_length, advance(set, own_remainder));
        if (!first && set.last_length <= settled_step * set.v.norm() + rounding_) {
          remainder_share = std::max(remainder_share, own_remainder.norm() / set.v.norm());
          deliver(set, result);
        } else if (first || set.last_length < slowest_contraction * last_length) {
          still.push_back(std::move(set));
        } else {
          remainder_share = infinity;
        }
      }
      unsolved = std::move(still);
    }
    return remainder_share;
  }

 private:
  struct Unsolved {
    Index number;
    GroupStep step;
    double rho;
    Vector v;
    double last_length = infinity;
  };

  /// A direction that only looks flat, beside a far outlier or under a very weak penalty, needs a refit.
  [[nodiscard]] bool flat_is_open(const Unsolved& set) const {
    if (set.step.flat().rows() == 0) return true;
    if (penalty_hessian_.size() > 0) return false;
    Matrix moves = local_.whitened * set.step.flat().transpose();
    const double whole = moves.norm();
    moves(groups_[set.number], Eigen::all).setZero();
    return moves.norm() <= open_limit * whole;
  }

  [[nodiscard]] Matrix remainders_of(const std::vector<Unsolved>& sets) const {
    Matrix changes(std::ssize(sets), problem_.columns());
    for (Index k = 0; k < changes.rows(); ++k) changes.row(k) = sets[k].v;
    Matrix moves = changes * local_.whitened.transpose();
    for (Index k = 0; k < changes.rows(); ++k) {
      const Vector move = moves.row(k);
      moves.row(k) = problem_.slopes(local_.z + move) - local_.slopes - local_.curvatures.cwiseProduct(move);
      moves(k, groups_[sets[k].number]).setZero();
    }
    return moves * local_.whitened;
  }

  /// Takes a step, and returns its length.
  double advance(Unsolved& set, const Vector& remainder) const {
    Vector step = gradient_ + set.v - set.step.own_gradient(set.v) + remainder;
    if (penalty_hessian_.size() > 0) step += set.rho * (penalty_gradient_ + penalty_hessian_ * set.v);
    set.step.precondition(step);
    set.v -= step;
    return step.norm();
  }

  void deliver(const Unsolved& set, GroupDeletions& result) const {
    result.changes.row(set.number) = set.v;
    local_.factor.unwhiten(result.changes.middleRows(set.number, 1));
    result.open[set.number] = set.step.flat();
    local_.factor.unwhiten(result.open[set.number]);
    result.outcomes[set.number] = Outcome::converged;
  }

  const Problem& problem_;
  LocalModel local_;
  const Groups& groups_;
  double total_weight_;
  double rounding_;
  Vector gradient_;          ///< t
  Vector penalty_gradient_;  ///< t0
  Matrix penalty_hessian_;   ///< Z; empty without a penalty
};

GroupDeletions without_answers(const Problem& problem, const Groups& groups) {
  return {Matrix::Constant(std::ssize(groups), problem.columns(), undefined),
          std::vector(groups.size(), Outcome::stalled), std::vector<Matrix>(groups.size())};
}

/// Gives each set that has no answer yet a solve of its own.
void refit_unsolved(const Problem& problem, const Vector& w, const Groups& groups, GroupDeletions& result) {
  std::vector<Index> sets = index_range(std::ssize(groups));
  std::erase_if(sets, [&](Index g) { return result.outcomes[g] == Outcome::converged; });
  Progress progress("refitting without each group", std::ssize(sets));
  parallel_for(std::ssize(sets), [&](Index k) {
    const Index g = sets[k];
    const Problem rest = problem.without(groups[g]);
    DeterminedFit found{Outcome::not_unique};
    if (rest.weights.sum() > 0 && ridge_strength(*problem.penalty) == 0) {
      found = fit_determined(rest, w);
    } else if (rest.weights.sum() > 0) {
      Solution solution = solve(rest, w, to_rounding);
      found = {.outcome = solution.outcome, .w = std::move(solution.w)};
    }
    result.outcomes[g] = found.outcome;
    result.open[g] = std::move(found.open);
    if (found.outcome == Outcome::converged) result.changes.row(g) = found.w - w;
    progress.advance(1);
  });
}

/// On very tall data a pass for each set is too much work. The sets are then taken from the largest change
/// down. One step's error falls with the change, so once it is measured to be small, the rest get one step.
void solve_together(const Problem& problem, const SharedFactor& shared, GroupDeletions& result) {
  constexpr double safety = 4;  // for the scatter of that error among sets of one size
  const bool curved = !is_quadratic(*problem.loss);
  const bool may_skip = curved && very_tall(problem);
  const std::vector<Index> sets = may_skip ? shared.largest_first() : index_range(result.changes.rows());
  Progress progress("deleting groups", std::ssize(sets));
  bool remainder = curved;
  for (std::span<const Index> left(sets); !left.empty();) {
    const bool measuring = may_skip && remainder;
    const Index count =
        std::min(std::ssize(left), measuring ? blocks_in_a_wave * sets_in_a_block : std::ssize(left));
    Vector shares = Vector::Zero(count);
    parallel_blocks(count, sets_in_a_block, [&](Index first, Index size) {
      shares[first] = shared.solve(left.subspan(first, size), remainder, result);
      progress.advance(size);
    });
    if (curved && !remainder) result.approximated += count;
    if (measuring && safety * shares.maxCoeff() < one_step_limit) remainder = false;
    left = left.subspan(count);
  }
}

GroupDeletions delete_under_ridge(const Problem& problem, const Vector& w, const Groups& groups) {
  GroupDeletions result = without_answers(problem, groups);
  if (std::optional<LocalModel> local = LocalModel::active(problem, w, problem.x() * w)) {
    solve_together(problem, SharedFactor(problem, w, std::move(*local), groups), result);
  }
  refit_unsolved(problem, w, groups, result);
  return result;
}

}  // namespace

Vector GroupDeletions::predictions(const Problem& problem, const Vector& z, const Groups& groups) const {
  Vector unseen = Vector::Constant(z.size(), undefined);
  for (Index g = 0; g < std::ssize(groups); ++g) {
    if (!unique(g)) continue;
    for (const Index i : groups[g]) unseen[i] = z[i] + problem.x().row(i).dot(changes.row(g));
  }
  return unseen;
}

GroupDeletions refit_without_groups(const Problem& problem, const Fit& polished, const Groups& groups) {
  GroupDeletions result = without_answers(problem, groups);
  refit_unsolved(problem, polished.w, groups, result);
  return result;
}

GroupDeletions delete_groups(const Problem& problem, const Fit& polished, const Groups& groups) {
  if (!ridge_strength(*problem.penalty)) return refit_without_groups(problem, polished, groups);
  if (!problem.features->wide()) return delete_under_ridge(problem, polished.w, groups);
  const Features::Narrow& narrow = problem.features->narrow();
  GroupDeletions result = delete_under_ridge(problem.narrowed(), narrow.project(polished.w), groups);
  result.changes = narrow.expand(result.changes);
  return result;
}

}  // namespace ermine
