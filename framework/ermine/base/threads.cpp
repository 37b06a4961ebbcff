#include <atomic>
#include <cmath>
#include <mutex>
#include <set>

#include <cblas.h>
#include <fmt/format.h>
#include <omp.h>

#include <ermine/base/error.hpp>
#include <ermine/base/limits.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/threads.hpp>

// OpenBLAS's pool of buffers. No header declares these, so they are weak, and null in a build that hides them.
extern "C" {
__attribute__((weak)) void* blas_memory_alloc(int position);
__attribute__((weak)) void blas_memory_free(void* buffer);
}

namespace ermine {
namespace {

std::atomic<int> chosen_limit = 0;

std::mutex caps_mutex;
std::multiset<int> blas_caps;
int uncapped_blas_threads = 0;

bool blas_has_own_threads() { return openblas_get_parallel() == OPENBLAS_THREAD; }

/// OpenBLAS keeps a buffer once it has mapped it. So taking them all now, while there is room, means that it
/// never has to ask the system when the data have filled the address space.
void map_blas_buffers(int count) {
  if (blas_memory_alloc == nullptr) return;
  std::vector<void*> buffers(count);
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* buffer : buffers) blas_memory_free(buffer);
}

/// The most threads, up to `wanted`, for which OpenBLAS's buffers are mapped.
int threads_with_buffers(int wanted) {
  // Threads beyond the first may take this much of the free address space. The rest is for the data.
  constexpr double share_for_buffers = 0.5;
  static const int threads_at_load = openblas_get_num_threads();  // their own buffers came with the library
  const double room = free_address_space();
  if (std::isinf(room)) return wanted;

  static std::mutex mutex;
  static int mapped = 0;
  const std::lock_guard lock(mutex);
  const auto buffers_for = [](int threads) { return threads + std::max(0, threads - threads_at_load); };
  const auto bytes_to_map = [&](int threads) { return (buffers_for(threads) - mapped) * blas_buffer_bytes; };
  int threads = wanted;
  while (threads > 1 && bytes_to_map(threads) > share_for_buffers * room) --threads;
  if (bytes_to_map(threads) > room) {
    constexpr double megabyte = 1e6;
    throw InputError(
        "",
        fmt::format("matrix products need {:.0f} MB of address space, and the limit on this process "
                    "leaves {:.0f} MB",
                    blas_buffer_bytes / megabyte, room / megabyte),
        "Raise `ulimit -v` or `ulimit -d`, or start with OMP_NUM_THREADS=1, which takes the least");
  }
  if (buffers_for(threads) > mapped) {
    mapped = buffers_for(threads);
    map_blas_buffers(mapped);
  }
  return threads;
}

}  // namespace

void set_thread_limit(int threads) {
  if (threads < 1) throw InputError("", fmt::format("{} is no number of threads", threads), "Give 1 or more");
  chosen_limit = threads;
}

int thread_limit() {
  if (chosen_limit > 0) return chosen_limit;
  static const double quota = std::getenv("OMP_NUM_THREADS") != nullptr ? infinity : group_limits().cores;
  return static_cast<int>(std::min<double>(omp_get_max_threads(), std::ceil(quota)));
}

// That build has one thread count for the whole process, so the least of all living caps applies.
BlasThreadCap::BlasThreadCap(int threads) : threads_(threads) {
  if (!blas_has_own_threads()) return;
  const std::lock_guard lock(caps_mutex);
  if (blas_caps.empty()) uncapped_blas_threads = openblas_get_num_threads();
  blas_caps.insert(threads_);
  openblas_set_num_threads(std::min(uncapped_blas_threads, *blas_caps.begin()));
}

BlasThreadCap::~BlasThreadCap() {
  if (!blas_has_own_threads()) return;
  const std::lock_guard lock(caps_mutex);
  blas_caps.erase(blas_caps.find(threads_));
  openblas_set_num_threads(blas_caps.empty() ? uncapped_blas_threads
                                             : std::min(uncapped_blas_threads, *blas_caps.begin()));
}

ThreadScope::ThreadScope()
    : before_(omp_get_max_threads()), threads_(threads_with_buffers(thread_limit())), cap_(threads_) {
  set_thread_count(threads_);
}

ThreadScope::~ThreadScope() { set_thread_count(before_); }

}  // namespace ermine
