#pragma once

#include <ermine/loo/deletion_model.hpp>
#include <ermine/numerics/secant_memory.hpp>

namespace ermine {

/// One deletion on its way to the root of its gradient.
struct Track {
  enum class State { moving, solved, failed };

  Index row;
  Vector v;         ///< where the gradient is evaluated next; at the end, the answer
  Vector step;      ///< from the last accepted point to v
  Vector gradient;  ///< at the last accepted point
  State state = State::moving;
  double error = infinity;  ///< the estimated distance from v to the root, in coefficients

  // Left by a sweep.
  Vector remainder;
  std::vector<std::pair<Index, double>> crossings;  ///< rows past a kink, with their change of curvature

  // Kept between sweeps for a smooth loss.
  SecantMemory memory{10};
  double last_length = 0;
  double last_ratio = 0;
  double whitened_ratio = 0;   ///< of the latest step's length to that of the one before
  double remainder_share = 0;  ///< |remainder| / |v|
  double nonlinearity = 0;     ///< the same of the step that the remainder calls for
  double flatness = 1;         ///< the least curvature met, relative to the quadratic model's
  int steps = 0;
  bool needs_double = false;
  bool forget = false;  ///< the next gradient is the first in double
};

/// How the remainder is computed for a kind of loss, and how a track goes on from there.
class Sweeper {
 public:
  explicit Sweeper(const DeletionModel& model) : model_(model) {}
  virtual ~Sweeper() = default;

  /// Solves a block of deletions together, so that the work is matrix products. A track ends when its error is
  /// below `tolerance` (relative), or below `share` of the distance that it has come from its one-step
  /// estimate.
  [[nodiscard]] std::vector<Track> solve(const std::vector<Index>& rows, double tolerance, double share) const;

 protected:
  /// Sets each track's remainder at its v.
  virtual void sweep(const std::vector<Track*>& tracks) const = 0;
  /// The next step, from the gradient at v. It may fail the track.
  virtual Vector next_step(Track& track, const Vector& gradient) const = 0;
  /// The error that is left after a step of this length; `size` is the change's, and `scale` what errors are
  /// relative to. All are in coefficients.
  virtual double error_after(Track& track, double length, double size, double scale) const = 0;

  const DeletionModel& model_;
};

/// Dense remainders, in single precision while that is enough, with L-BFGS steps.
std::unique_ptr<Sweeper> smooth_sweeper(const DeletionModel& model);

/// For a piecewise quadratic loss: only rows that cross a kink have a remainder, and Newton steps end exactly.
std::unique_ptr<Sweeper> kink_sweeper(const DeletionModel& model);

}  // namespace ermine
