#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/loo/sweeps.hpp>

namespace ermine {
namespace {

constexpr int most_sweeps = 150;

/// The objective is convex, so its slope along the step tells whether the step went much too far. If it did,
/// this shortens it to where a secant puts the minimum.
bool retreats(Track& track, const Vector& gradient) {
  const double before = track.step.dot(track.gradient);
  const double after = track.step.dot(gradient);
  if (after <= -0.9 * before || (before >= 0 && std::isfinite(after))) return false;
  const double secant = before / (before - after);
  const double kept = std::isfinite(secant) ? std::clamp(secant, 0.1, 0.7) : 0.1;
  track.v -= (1 - kept) * track.step;
  track.step *= kept;
  return true;
}

}  // namespace

std::vector<Track> Sweeper::solve(const std::vector<Index>& rows, double tolerance, double share) const {
  const Index columns = model_.problem().columns();
  std::vector<Track> tracks;
  tracks.reserve(rows.size());
  std::vector<Track*> moving;
  for (const Index i : rows) {
    const Vector start = model_.one_step(i);
    tracks.push_back({i, start, start, model_.linear_gradient(i, Vector::Zero(columns))});
    moving.push_back(&tracks.back());
  }
  const auto lengths = [&](const std::vector<Track*>& some, const auto& vector_of) {
    Matrix stacked(std::ssize(some), columns);
    for (Index k = 0; k < stacked.rows(); ++k) stacked.row(k) = vector_of(*some[k]);
    return model_.lengths(stacked);
  };
  const Vector first_lengths = lengths(moving, [](const Track& track) -> const Vector& { return track.v; });
  for (Index k = 0; k < first_lengths.size(); ++k) tracks[k].last_length = first_lengths[k];

  for (int count = 0; count < most_sweeps && !moving.empty(); ++count) {
    check_interrupt();
    sweep(moving);
    std::vector<Track*> stepped;
    for (Track* track : moving) {
      Vector gradient = model_.linear_gradient(track->row, track->v) + track->remainder;
      // A step may seem to overshoot by rounding alone: if it is tiny, or was taken in lower precision.
      const bool judged = track->last_length > 1e-3 * tolerance * model_.typical_change() && !track->forget;
      if (judged && retreats(*track, gradient)) continue;
      track->step = next_step(*track, gradient);
      if (!track->step.allFinite()) track->state = Track::State::failed;
      if (track->state == Track::State::failed) continue;
      track->gradient = std::move(gradient);
      track->v += track->step;
      stepped.push_back(track);
    }
    const Vector steps = lengths(stepped, [](const Track& track) -> const Vector& { return track.step; });
    const Vector sizes = lengths(stepped, [](const Track& track) -> const Vector& { return track.v; });
    const Vector travelled =
        share == 0 ? Vector::Zero(sizes.size()) : lengths(stepped, [&](const Track& track) {
          return Vector(track.v - model_.one_step(track.row));
        });
    for (Index k = 0; k < steps.size(); ++k) {
      Track& track = *stepped[k];
      const double scale = std::max(sizes[k], model_.typical_change());
      track.error = error_after(track, steps[k], sizes[k], scale);
      track.last_length = steps[k];
      if (track.state == Track::State::moving &&
          track.error <= std::max(tolerance * scale, share * travelled[k])) {
        track.state = Track::State::solved;
      }
    }
    std::erase_if(moving, [](const Track* track) { return track->state != Track::State::moving; });
  }
  return tracks;
}

}  // namespace ermine
