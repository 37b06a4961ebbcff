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
  if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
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
  next_update_ = elapsed + (on_terminal() ? 0.2 : 10);
  shown_ = true;
}

}  // namespace ermine
