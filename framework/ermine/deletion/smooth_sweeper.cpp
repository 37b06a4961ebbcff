#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/deletion/sweeps.hpp>

namespace ermine {
namespace {

/// The relative error of a single-precision product, with room to spare.
constexpr double single_rounding = 3e-7;
/// Added to a length that is divided by, so that a length of 0 gives no 0 / 0.
constexpr double tiny_length = 1e-300;

/// No estimate of an error is below this share of its proven bound. While the Hessian stays near the model's,
/// the bound takes the worst row's change for every row's, and is over ten times too large. Once the Hessian
/// has lost half its curvature, the bound may be tight; half of it below the tolerance then proves the promised
/// 1e-6.
double share_of_bound(const HessianRange& hessian) {
  constexpr double half_curvature = 0.5;
  constexpr double share_if_loose = 0.1;
  constexpr double share_if_tight = 0.5;
  return hessian.least > half_curvature ? share_if_loose : share_if_tight;
}

template <class Scalar>
ERMINE_VECTORISED void move_predictions(const Scalar* unit_moves, double length, In z, Out moved) {
#pragma omp simd
  for (std::size_t j = 0; j < z.size(); ++j) moved[j] = z[j] + length * unit_moves[j];
}

/// Overwrites each unit move with its u_j / length. u_j is a difference of near-equal numbers, so it is formed
/// in double. `stiffness` is 1 + rho: as Z = I - B' diag(c) B, the penalty's shift rides along in the same
/// product.
template <class Scalar>
ERMINE_VECTORISED void form_remainders(Scalar* unit_moves, double length, double stiffness, In new_slopes,
                                       const double* weights, const double* slopes, const double* curvatures) {
  const double inverse = 1 / length;
#pragma omp simd
  for (std::size_t j = 0; j < new_slopes.size(); ++j) {
    const double u =
        (weights[j] * new_slopes[j] - slopes[j]) * inverse - stiffness * curvatures[j] * unit_moves[j];
    constexpr double negligible_remainder = 1e-25;  // smaller ones lead to subnormal floats, which are slow
    unit_moves[j] = static_cast<Scalar>(std::abs(u) < negligible_remainder ? 0 : u);
  }
}

/// The length of a whitened gradient's rounding in double: each row's slope is off by that of its prediction.
double gradient_rounding(const LocalModel& local) {
  const Vector slope_errors = local.slopes.cwiseAbs() + local.curvatures.cwiseProduct(local.z.cwiseAbs());
  return epsilon * std::sqrt(slope_errors.cwiseAbs2().dot(local.reach));
}

/// The error that the last two steps suggest. If steps shrink at a steady rate, the rest of them add up to a
/// geometric series. This is sharp, but it is no proof: steps are also short where the loss has gone flat.
double extrapolated_error(Track& track, const ErrorScale& scale) {
  const double last_length = scale.relative(track.last_step_size, track.size);
  // A step may be short in coefficients only because it points where the Hessian is large. The next need not
  // point there, so a step counts as shrinking at most twice as much as it did in whitened coordinates.
  const double length = std::max(track.step_length, std::min(1.0, track.whitened_ratio) * last_length / 2);
  const double ratio = length / (last_length + tiny_length);
  // With few coefficients, the remainder can happen to be near zero at one point, which looks like fast
  // convergence. That is less likely with each further coefficient, so the rate is taken to be at least 2^-d.
  constexpr int most_halvings = 60;  // beyond this, the floor is below rounding anyway
  const double least_rate = std::ldexp(1, -static_cast<int>(std::min<Index>(most_halvings, track.v.size())));
  // The steps shrink at the rate of the remainder's derivative. A remainder that grows as |v|^2 has a
  // derivative of twice its own relative size. The margin doubles that again, and covers the observed ratios
  // too.
  constexpr int rate_margin = 4;
  const double rate = std::max(
      least_rate, rate_margin * std::max({ratio, std::exchange(track.last_ratio, ratio), track.nonlinearity}));
  // The series sums to rate / (1 - rate) steps, which is 3 at this rate. A slower rate is too uncertain to
  // extrapolate, so the estimate stays at that many steps, enlarged by how flat the loss was found to be.
  constexpr double slowest_trusted_rate = 0.75;
  if (rate < slowest_trusted_rate) return length * rate / (1 - rate);
  constexpr int steps_at_slowest_rate = 3;
  return steps_at_slowest_rate * std::max(length, last_length / 2) / std::sqrt(track.flatness);
}

class SmoothSweeper : public Sweeper {
 public:
  explicit SmoothSweeper(const DeletionModel& model)
      : Sweeper(model),
        whitened_(model.local().whitened),
        curvature_range_(model),
        stretch_(model.greatest_stretch()),
        gradient_rounding_(gradient_rounding(model.local())) {
    // With fewer, the loss takes the time, and not the products.
    constexpr int fewest_columns_for_single = 16;
    if (whitened_.cols() < fewest_columns_for_single) return;
    single_.resize(whitened_.rows(), whitened_.cols());
    constexpr int block_rows = 1024;  // enough work to repay handing a block to a thread
    parallel_blocks(whitened_.rows(), block_rows, [&](Index first, Index size) {
      single_.middleRows(first, size) = whitened_.middleRows(first, size).cast<float>();
    });
  }

 protected:
  void sweep(const std::vector<Track*>& tracks) const override {
    std::vector<Track*> coarse;
    std::vector<Track*> fine;
    for (Track* track : tracks) {
      track->needs_double = track->needs_double || single_.size() == 0;
      if (track->needs_double) {
        fine.push_back(track);
      } else {
        coarse.push_back(track);
      }
    }
    if (!coarse.empty()) sweep_with(single_, coarse);
    if (!fine.empty()) sweep_with(whitened_, fine);
  }

  Vector next_step(Track& track, const Vector& gradient) const override {
    const Index i = track.row;
    const double whole = track.v.norm() + tiny_length;
    track.remainder_share = track.remainder.norm() / whole;
    model_.precondition(i, track.remainder);
    track.nonlinearity = track.remainder.norm() / whole;
    // Gradients from single precision would mislead the secants of the small steps that follow them.
    if (std::exchange(track.forget, false)) {
      constexpr int remembered_steps = 10;  // each costs two vectors for every row of a block
      track.memory = SecantMemory(remembered_steps);
      track.last_ratio = 1;
    } else {
      Vector change = gradient - track.gradient;
      const double modelled =
          track.step.squaredNorm() - model_.own_curvature(i) * square(model_.own_row(i).dot(track.step));
      if (const double met = track.step.dot(change); met > 0)
        track.flatness = std::min(track.flatness, met / modelled);
      track.memory.remember(track.step, std::move(change));
    }
    Vector step = track.memory.step(gradient, [&](Vector& v) { model_.precondition(i, v); });
    track.whitened_ratio = step.norm() / (track.step.norm() + tiny_length);
    // The model's own step p ends within step_error |p| of the root, and the step taken ends |step - p| from
    // there.
    Vector plain = -gradient;
    model_.precondition(i, plain);
    track.bound =
        (model_.model_norm(i, step - plain) + track.hessian.step_error() * model_.model_norm(i, plain)) /
        std::sqrt(std::min(1.0, model_.gap(i)));
    return step;
  }

  double error_after(Track& track, const ErrorScale& scale) const override {
    // Without a penalty, a large change may be on its way to infinity, which only a refit can tell.
    constexpr double large_nonlinearity = 0.25;  // the remainder's size, relative to the change
    if (model_.local().ridge == 0 && track.nonlinearity > large_nonlinearity)
      track.state = Track::State::failed;

    const double gap = std::min(1.0, model_.gap(track.row));
    const double per_whitened_unit = share_of_bound(track.hessian) * scale.relative(stretch_, track.size);
    const double extrapolated = extrapolated_error(track, scale);
    // Where the loss has gone flat, a gradient that is lost in rounding may still be far from the root.
    const double hidden = per_whitened_unit * track.hessian.step_error() * gradient_rounding_ / gap;
    if (extrapolated < deletion_tolerance && !(hidden < deletion_tolerance / 2))
      track.state = Track::State::failed;
    const double error = std::max(extrapolated, per_whitened_unit * track.bound + hidden);
    if (track.needs_double) return error;

    const double single_share =
        single_rounding * (track.remainder_share + std::abs(model_.shift(track.row))) / gap;
    const double likely_noise = single_share * scale.relative(track.size, track.size) / track.flatness;
    const double noise =
        std::max(likely_noise, per_whitened_unit * single_share * track.v.norm() / track.hessian.least);
    // A track moves to double precision when the noise takes up much of the tolerance and its steps have come
    // down to near the noise, or when single precision has had many steps without an end.
    constexpr double noise_share = 0.3;
    constexpr int near_noise = 100;
    const bool noise_matters =
        noise > noise_share * deletion_tolerance && track.step_length < near_noise * likely_noise;
    constexpr int most_single_steps = 60;
    track.needs_double = noise_matters || ++track.steps > most_single_steps;
    track.forget = track.needs_double;
    return error + noise;
  }

 private:
  /// Two products for each tile of rows, with the loss between them. Each v goes in at unit length.
  template <class Scalar>
  void sweep_with(const MatrixOf<Scalar>& whitened, const std::vector<Track*>& tracks) const {
    const Problem& problem = model_.problem();
    const LocalModel& local = model_.local();
    const Index count = std::ssize(tracks);
    MatrixOf<Scalar> directions(count, whitened.cols());
    Vector lengths(count);
    for (Index k = 0; k < count; ++k) {
      lengths[k] = tracks[k]->v.norm() + tiny_length;
      directions.row(k) = (tracks[k]->v / lengths[k]).template cast<Scalar>();
    }
    // With few columns the loss takes much of the time, and a small tile keeps its values in the cache. With
    // many, the products do, and they run faster on a large tile.
    constexpr int many_columns = 256;
    constexpr int large_tile = 2048;
    constexpr int small_tile = 512;
    const Index tiles = 1 + whitened.rows() / (whitened.cols() > many_columns ? large_tile : small_tile);
    MatrixOf<Scalar> sums = MatrixOf<Scalar>::Zero(count, whitened.cols());
    MatrixOf<Scalar> moves;
    Vector moved;
    Vector new_slopes;
    std::vector<CurvatureRange::Tally> tallies(count);
    for (Index tile = 0; tile < tiles; ++tile) {
      const Index first = whitened.rows() * tile / tiles;
      const Index size = whitened.rows() * (tile + 1) / tiles - first;
      moved.resize(size);
      new_slopes.resize(size);
      moves.noalias() = directions * whitened.middleRows(first, size).transpose();
      for (Index k = 0; k < count; ++k) {
        const Index own = tracks[k]->row - first;
        const double shift = model_.shift(tracks[k]->row);
        const bool holds_own = own >= 0 && own < size;
        const double own_term = holds_own ? -shift * local.curvatures[first + own] * moves(k, own) : 0;
        move_predictions(moves.row(k).data(), lengths[k], in(local.z).subspan(first, size), out(moved));
        curvature_range_.count(tracks[k]->row, first, in(moved), out(new_slopes), tallies[k]);
        problem.loss->slope(in(moved), in(problem.y).subspan(first, size), out(new_slopes));
        form_remainders(moves.row(k).data(), lengths[k], 1 + shift, in(new_slopes), &problem.weights[first],
                        &local.slopes[first], &local.curvatures[first]);
        if (holds_own) moves(k, own) = static_cast<Scalar>(own_term);
      }
      sums.noalias() += moves * whitened.middleRows(first, size);
      check_interrupt();
    }
    for (Index k = 0; k < count; ++k) {
      Track& track = *tracks[k];
      track.hessian = curvature_range_.range(track.row, tallies[k]);
      track.remainder =
          lengths[k] * sums.row(k).transpose().template cast<double>() + model_.shift(track.row) * track.v;
    }
  }

  const Matrix& whitened_;
  MatrixOf<float> single_;
  CurvatureRange curvature_range_;
  ChangeSize stretch_;
  double gradient_rounding_;
};

}  // namespace

std::unique_ptr<Sweeper> smooth_sweeper(const DeletionModel& model) {
  return std::make_unique<SmoothSweeper>(model);
}

}  // namespace ermine
