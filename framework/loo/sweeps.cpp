#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/loo/sweeps.hpp>

namespace ermine {
namespace {

constexpr int most_sweeps = 150;

/// The objective is convex, so its slope along the step tells whether the step went much too far. If it did,
/// this shortens it to where a secant puts the minimum.
bool retreats(Track& track, const Vector& gradient) {
  const double before = dot(in(track.step), in(track.gradient));
  const double after = dot(in(track.step), in(gradient));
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
  // Each track's vectors are stacked while they are in cache: its step, its v, and how far v has come.
  const Index stride = share == 0 ? 2 : 3;
  Matrix stacked(stride * std::ssize(rows), columns);
  for (Index k = 0; k < std::ssize(rows); ++k) stacked.row(k) = tracks[k].v;
  const Vector first_lengths = model_.lengths(stacked.topRows(std::ssize(rows)));
  for (Index k = 0; k < first_lengths.size(); ++k) tracks[k].last_length = first_lengths[k];

  for (int count = 0; count < most_sweeps && !moving.empty(); ++count) {
    check_interrupt();
    sweep(moving);
    std::vector<Track*> stepped;
    for (Track* track : moving) {
      Vector gradient = model_.linear_gradient(track->row, track->v);
      gradient += track->remainder;
      // A step may seem to overshoot by rounding alone: if it is tiny, or was taken in lower precision.
      const bool judged = track->last_length > 1e-3 * tolerance * model_.typical_change() && !track->forget;
      if (judged && retreats(*track, gradient)) continue;
      track->step = next_step(*track, gradient);
      if (!std::isfinite(dot(in(track->step), in(track->step)))) track->state = Track::State::failed;
      if (track->state == Track::State::failed) continue;
      track->gradient = std::move(gradient);
      track->v += track->step;
      const Index first = stride * std::ssize(stepped);
      stacked.row(first) = track->step;
      stacked.row(first + 1) = track->v;
      if (stride > 2) stacked.row(first + 2) = track->v - model_.one_step(track->row);
      stepped.push_back(track);
    }
    const Vector lengths = model_.lengths(stacked.topRows(stride * std::ssize(stepped)));
    for (Index k = 0; k < std::ssize(stepped); ++k) {
      Track& track = *stepped[k];
      const double size = lengths[stride * k + 1];
      const double travelled = stride > 2 ? lengths[stride * k + 2] : 0;
      const double scale = std::max(size, model_.typical_change());
      track.error = error_after(track, lengths[stride * k], size, scale);
      track.last_length = lengths[stride * k];
      if (track.state == Track::State::moving &&
          track.error <= std::max(tolerance * scale, share * travelled)) {
        track.state = Track::State::solved;
      }
    }
    std::erase_if(moving, [](const Track* track) { return track->state != Track::State::moving; });
  }
  return tracks;
}

}  // namespace ermine
