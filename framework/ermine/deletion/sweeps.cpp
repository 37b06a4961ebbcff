#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/deletion/sweeps.hpp>

namespace ermine {
namespace {

/// A row that is not solved by then is refitted.
constexpr int most_sweeps = 150;

/// The objective is convex, so its slope along the step tells whether the step went much too far. If it did,
/// this shortens it to where a secant puts the minimum.
bool retreats(Track& track, const Vector& gradient) {
  const double before = dot(in(track.step), in(track.gradient));
  const double after = dot(in(track.step), in(gradient));
  // On a quadratic, a step descends if the slope at its end is less steep than at its start. This leaves a
  // margin.
  constexpr double most_overshoot = 0.9;
  if (after <= -most_overshoot * before || (before >= 0 && std::isfinite(after))) return false;
  const double secant = before / (before - after);
  // The limits keep a retry from vanishing, or from repeating the step that failed.
  constexpr double least_kept = 0.1;
  constexpr double most_kept = 0.7;
  const double kept = std::isfinite(secant) ? std::clamp(secant, least_kept, most_kept) : least_kept;
  track.v -= (1 - kept) * track.step;
  track.step *= kept;
  return true;
}

}  // namespace

bool Sweeper::advance(Track& track, double tolerance) const {
  Vector gradient = model_.linear_gradient(track.row, track.v);
  gradient += track.remainder;
  // A step may seem to overshoot by rounding alone: if it is tiny, or was taken in lower precision.
  constexpr double tiny_step = 1e-3;  // as a share of the tolerance
  const bool judged = track.step_length > tiny_step * tolerance && !track.forget;
  if (judged && retreats(track, gradient)) return false;
  track.step = next_step(track, gradient);
  if (!std::isfinite(dot(in(track.step), in(track.step)))) track.state = Track::State::failed;
  if (track.state == Track::State::failed) return false;
  track.gradient = std::move(gradient);
  track.v += track.step;
  return true;
}

std::vector<ChangeSize> Sweeper::sizes_of(const std::vector<Track*>& tracks, Vector Track::*member) const {
  Matrix stacked(std::ssize(tracks), model_.problem().columns());
  for (Index k = 0; k < stacked.rows(); ++k) stacked.row(k) = tracks[k]->*member;
  return model_.sizes(stacked);
}

ErrorScale Sweeper::error_scale(const std::vector<Track>& tracks) const {
  const ErrorScale own_size = model_.error_scale({});
  std::vector<ChangeSize> sizes;
  for (const Track& track : tracks) {
    const bool settled = track.state != Track::State::failed &&
                         own_size.relative(track.step_size, track.size) < settled_share &&
                         track.bound <= settled_share * track.v.norm();
    sizes.push_back(settled ? track.size : ChangeSize());
  }
  // If the file is sorted, one block may hold only rows with large changes. Its median would then excuse
  // errors, so it is capped by the typical step of all rows.
  return model_.error_scale(median_size(sizes).capped_at(model_.typical_step()));
}

std::vector<Track> Sweeper::solve(const std::vector<Index>& rows, double tolerance,
                                  std::optional<double> share) const {
  const Index columns = model_.problem().columns();
  std::vector<Track> tracks;
  tracks.reserve(rows.size());
  std::vector<Track*> moving;
  for (const Index i : rows) {
    const Vector start = model_.one_step(i);
    tracks.push_back({i, start, start, model_.linear_gradient(i, Vector::Zero(columns))});
    moving.push_back(&tracks.back());
  }
  const std::vector<ChangeSize> first_sizes = sizes_of(moving, &Track::v);
  for (std::size_t k = 0; k < tracks.size(); ++k) {
    tracks[k].size = tracks[k].step_size = first_sizes[k];
    tracks[k].step_length = model_.error_scale(model_.typical_step()).relative(first_sizes[k], first_sizes[k]);
  }

  for (int count = 0; count < most_sweeps && !moving.empty(); ++count) {
    check_interrupt();
    sweep(moving);
    std::vector<Track*> stepped;
    for (Track* track : moving) {
      if (advance(*track, tolerance)) stepped.push_back(track);
    }
    const std::vector<ChangeSize> steps = sizes_of(stepped, &Track::step);
    const std::vector<ChangeSize> sizes = sizes_of(stepped, &Track::v);
    for (std::size_t k = 0; k < stepped.size(); ++k) {
      stepped[k]->last_step_size = std::exchange(stepped[k]->step_size, steps[k]);
      stepped[k]->size = sizes[k];
    }
    const ErrorScale scale = error_scale(tracks);
    for (Track* track : stepped) {
      track->step_length = scale.relative(track->step_size, track->size);
      track->error = error_after(*track, scale);
      if (share) {
        const Vector journey = track->v - model_.one_step(track->row);
        track->travelled = scale.relative(model_.sizes(journey.transpose())[0], track->size);
      }
      const double aim = std::max(tolerance, share.value_or(0) * std::min(1.0, track->travelled));
      if (track->state == Track::State::moving && track->error <= aim) track->state = Track::State::solved;
    }
    std::erase_if(moving, [](const Track* track) { return track->state != Track::State::moving; });
  }
  return tracks;
}

}  // namespace ermine
