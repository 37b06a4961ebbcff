#pragma once

#include <functional>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

/// The threads that a loop started here would get: 1 inside another loop.
ERMINE_API int thread_count();
ERMINE_API void set_thread_count(int threads);

/// While it lives, this thread's loops and matrix products use no other. Starting threads can take several
/// milliseconds, which is longer than a small job.
class ERMINE_API SerialScope {
 public:
  explicit SerialScope(bool wanted) : threads_(wanted ? thread_count() : 1) {
    if (threads_ > 1) set_thread_count(1);
  }
  ~SerialScope() {
    if (threads_ > 1) set_thread_count(threads_);
  }
  SerialScope(const SerialScope&) = delete;
  SerialScope& operator=(const SerialScope&) = delete;

 private:
  int threads_;
};

/// Runs task(0) .. task(count - 1), handing them out as threads free up. Matrix products inside a task stay on
/// its thread, unless it is the only task. The first exception stops the loop and is thrown again from here.
ERMINE_API void parallel_for(Index count, const std::function<void(Index)>& task);

/// One of several equal parts of some work, dealt out in turn.
struct Share {
  Index part = 0;
  Index parts = 1;

  [[nodiscard]] bool owns(Index item) const { return item % parts == part; }
};

/// Cuts 0 .. count - 1 into near-equal blocks of at most `largest`, and runs task(first, size) on each. The
/// cuts do not depend on the thread count, so neither does the rounding.
ERMINE_API void parallel_blocks(Index count, Index largest, const std::function<void(Index, Index)>& task,
                                Share share = {});

/// Safe to call from a signal handler. The next `check_interrupt` on any thread throws Interrupted.
ERMINE_API void request_interrupt(bool wanted = true);
ERMINE_API void check_interrupt();

}  // namespace ermine
