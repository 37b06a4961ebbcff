#pragma once

#include <ermine/deletion/curvature_range.hpp>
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
  double error = infinity;  ///< the estimated distance from v to the root, on the ErrorScale
  double travelled = 0;     ///< the distance from the one-step estimate to v, likewise, if that was asked for
  ChangeSize size;          ///< of v
  ChangeSize step_size;
  ChangeSize last_step_size;
  double step_length = infinity;  ///< on the ErrorScale
  double bound = 0;               ///< on |v - root| in whitened coordinates; 0 where steps end exactly

  // Left by a sweep.
  Vector remainder;
  std::vector<std::pair<Index, double>> crossings;  ///< rows past a kink, with their change of curvature

  // Kept between sweeps for a smooth loss.
  SecantMemory memory{10};
  HessianRange hessian;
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
  /// below `tolerance`, or below `share` of the distance that it has come from its one-step estimate. That
  /// distance is measured only if a share is given.
  [[nodiscard]] std::vector<Track> solve(const std::vector<Index>& rows, double tolerance,
                                         std::optional<double> share = {}) const;

 protected:
  /// Sets each track's remainder at its v.
  virtual void sweep(const std::vector<Track*>& tracks) const = 0;
  /// The next step, from the gradient at v. It may fail the track.
  virtual Vector next_step(Track& track, const Vector& gradient) const = 0;
  /// The error that is left after the track's latest step.
  virtual double error_after(Track& track, const ErrorScale& scale) const = 0;

  const DeletionModel& model_;

 private:
  /// Takes the track's next step, or takes back a part of its last. True if it took a new one.
  bool advance(Track& track, double tolerance) const;
  /// The size of one vector of each track.
  std::vector<ChangeSize> sizes_of(const std::vector<Track*>& tracks, Vector Track::*member) const;
  /// From the median size in the block, where a track that has not settled counts as 0.
  [[nodiscard]] ErrorScale error_scale(const std::vector<Track>& tracks) const;
};

/// Dense remainders, in single precision while that is enough, with L-BFGS steps.
std::unique_ptr<Sweeper> smooth_sweeper(const DeletionModel& model);

/// For a piecewise quadratic loss: only rows that cross a kink have a remainder, and Newton steps end exactly.
std::unique_ptr<Sweeper> kink_sweeper(const DeletionModel& model);

}  // namespace ermine
