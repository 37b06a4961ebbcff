#include <atomic>
#include <cmath>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include <ermine/base/progress.hpp>

namespace ermine {
namespace {

std::atomic<bool> progress_line_free = false;

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

std::string duration_text(double seconds) {
  // Each unit is used up to one and a half of the next, so that rounding loses little.
  constexpr int most_seconds = 90;
  if (seconds < most_seconds) return fmt::format("{:.0f} s", std::ceil(seconds));
  constexpr int most_in_minutes = 5400;
  constexpr int minute = 60;
  constexpr int hour = 3600;
  return seconds < most_in_minutes ? fmt::format("{:.0f} min", seconds / minute)
                                   : fmt::format("{:.1f} h", seconds / hour);
}

}  // namespace

Progress::Progress(std::string work, Index total)
    : work_(std::move(work)), total_(total), outermost_(progress_line_free.exchange(false)) {}

Progress::~Progress() {
  if (shown_ && on_terminal()) std::fputs("\r\033[K", stderr);
  if (outermost_) progress_line_free = true;
}

void Progress::enable() { progress_line_free = true; }

void Progress::advance(Index done) {
  if (!outermost_) return;
  const std::lock_guard lock(mutex_);
  done_ += done;
  const double elapsed = watch_.seconds();
  if (elapsed < next_update_ || done_ == 0 || done_ >= total_) return;
  const double remaining = elapsed * static_cast<double>(total_ - done_) / static_cast<double>(done_);
  const std::string line =
      fmt::format("{}: {} of {}, about {} left", work_, done_, total_, duration_text(remaining));
  std::fputs((on_terminal() ? "\r\033[K" + line : line + "\n").c_str(), stderr);
  // A terminal's line is overwritten, so it can change often. A log keeps every line.
  constexpr double seconds_on_terminal = 0.2;
  constexpr int seconds_in_log = 10;
  next_update_ = elapsed + (on_terminal() ? seconds_on_terminal : seconds_in_log);
  shown_ = true;
}

}  // namespace ermine
