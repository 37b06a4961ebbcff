#include <atomic>
#include <exception>

#include <omp.h>
#include <pthread.h>

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/threads.hpp>

namespace ermine {
namespace {

std::atomic<bool> interrupt_requested = false;

// A forked child has none of its parent's threads, and GCC's OpenMP would wait for them for ever. So the thread
// that forks first ends its OpenMP threads. Parent and child each start new ones at their next loop.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

}  // namespace

int thread_count() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void set_thread_count(int threads) { omp_set_num_threads(threads); }

void parallel_for(Index count, const std::function<void(Index)>& task) {
  if (count < 2 || thread_count() == 1) {
    for (Index i = 0; i < count; ++i) {
      check_interrupt();
      task(i);
    }
    return;
  }
  const BlasThreadCap products_stay_on_their_thread(1);
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic)
  for (Index i = 0; i < count; ++i) {
    if (failed) continue;
    try {
      check_interrupt();
      task(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_blocks(Index count, Index largest, const std::function<void(Index, Index)>& task, Share share) {
  Index blocks = (count + largest - 1) / largest;
  if (blocks > 1) blocks += blocks % 2;  // an even number keeps two threads equally busy
  parallel_for(blocks, [&](Index block) {
    const Index first = count * block / blocks;
    const Index size = count * (block + 1) / blocks - first;
    if (size > 0 && share.owns(block)) task(first, size);
  });
}

void request_interrupt(bool wanted) { interrupt_requested = wanted; }

void check_interrupt() {
  if (interrupt_requested) throw Interrupted();
}

}  // namespace ermine
