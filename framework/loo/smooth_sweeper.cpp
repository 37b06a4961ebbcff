#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/loo/sweeps.hpp>

namespace ermine {
namespace {

/// The relative error of a single-precision product, with room to spare.
constexpr double single_rounding = 3e-7;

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
    unit_moves[j] = static_cast<Scalar>(std::abs(u) < 1e-25 ? 0 : u);  // subnormals would slow the product down
  }
}

class SmoothSweeper : public Sweeper {
 public:
  explicit SmoothSweeper(const DeletionModel& model) : Sweeper(model), whitened_(model.local().whitened) {
    if (whitened_.cols() < 16) return;  // the loss, not the products, takes the time
    single_.resize(whitened_.rows(), whitened_.cols());
    parallel_blocks(whitened_.rows(), 1024, [&](Index first, Index size) {
      single_.middleRows(first, size) = whitened_.middleRows(first, size).cast<float>();
    });
  }

 protected:
  void sweep(const std::vector<Track*>& tracks) const override {
    std::vector<Track*> coarse;
    std::vector<Track*> fine;
    for (Track* track : tracks) {
      track->needs_double = track->needs_double || single_.size() == 0;
      (track->needs_double ? fine : coarse).push_back(track);
    }
    if (!coarse.empty()) sweep_with(single_, coarse);
    if (!fine.empty()) sweep_with(whitened_, fine);
  }

  Vector next_step(Track& track, const Vector& gradient) const override {
    const Index i = track.row;
    const double whole = track.v.norm() + 1e-300;
    track.remainder_share = track.remainder.norm() / whole;
    model_.precondition(i, track.remainder);
    track.nonlinearity = track.remainder.norm() / whole;
    // Gradients from single precision would mislead the secants of the small steps that follow them.
    if (std::exchange(track.forget, false)) {
      track.memory = SecantMemory(10);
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
    track.whitened_ratio = step.norm() / (track.step.norm() + 1e-300);
    return step;
  }

  double error_after(Track& track, double length, double size, double scale) const override {
    const double nonlinearity = track.nonlinearity;
    // Without a penalty, a large change may be on its way to infinity, which only a refit can tell.
    if (model_.local().ridge == 0 && nonlinearity > 0.25) track.state = Track::State::failed;

    // A step that lies in stiff directions is short in coefficients by luck, and the next need not be.
    length = std::max(length, std::min(1.0, track.whitened_ratio) * track.last_length / 2);
    // The rate of contraction is the remainder's derivative: a few times its own relative size.
    const double ratio = length / (track.last_length + 1e-300);
    // In a few dimensions the remainder can be small by luck, so there a fast rate is never believed.
    const double least_rate = std::ldexp(1, -static_cast<int>(std::min<Index>(60, track.v.size())));
    const double rate =
        std::max(least_rate, 4 * std::max({ratio, std::exchange(track.last_ratio, ratio), nonlinearity}));
    const double error = rate < 0.75 ? length * rate / (1 - rate)
                                     : 3 * std::max(length, track.last_length / 2) / std::sqrt(track.flatness);
    if (track.needs_double) return error;
    const double noise = single_rounding * size * (track.remainder_share + std::abs(model_.shift(track.row))) /
                         (std::min(1.0, model_.gap(track.row)) * track.flatness);
    track.needs_double =
        (noise > 0.3 * deletion_tolerance * scale && length < 100 * noise) || ++track.steps > 60;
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
      lengths[k] = tracks[k]->v.norm() + 1e-300;
      directions.row(k) = (tracks[k]->v / lengths[k]).template cast<Scalar>();
    }
    const Index tiles = 1 + whitened.rows() / (whitened.cols() > 256 ? 2048 : 512);
    MatrixOf<Scalar> sums = MatrixOf<Scalar>::Zero(count, whitened.cols());
    MatrixOf<Scalar> moves;
    Vector moved;
    Vector new_slopes;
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
      track.remainder =
          lengths[k] * sums.row(k).transpose().template cast<double>() + model_.shift(track.row) * track.v;
    }
  }

  const Matrix& whitened_;
  MatrixOf<float> single_;
};

}  // namespace

std::unique_ptr<Sweeper> smooth_sweeper(const DeletionModel& model) {
  return std::make_unique<SmoothSweeper>(model);
}

}  // namespace ermine
