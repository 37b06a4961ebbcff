// OpenBLAS maps a buffer for each thread as soon as it is loaded, and tries for ever if the system refuses.
// That is before `main`, so the runner looks first. No library is set up yet, and only plain C calls are safe
// here.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ermine/base/limits.hpp>

namespace {

bool is_limited(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// One for each core that the process may use, or as many as OMP_NUM_THREADS says if that is fewer.
int threads_of_blas(char** environment) {
  cpu_set_t cores;
  int threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  constexpr std::string_view variable = "OMP_NUM_THREADS=";
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(variable)) continue;
    const int asked = std::atoi(*entry + variable.size());
    if (asked > 0) threads = std::min(threads, asked);
  }
  return threads;
}

void require_room_for_blas(int /*argc*/, char** /*argv*/, char** environment) {
  if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA)) return;
  const int threads = threads_of_blas(environment);
  const double needed = threads * ermine::blas_buffer_bytes;
  const auto bytes = static_cast<std::size_t>(needed);
  void* trial =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial != MAP_FAILED) {
    munmap(trial, bytes);
    return;
  }
  dprintf(STDERR_FILENO,
          "error: OpenBLAS needs %d MB of address space to start, and the limit on this process leaves less. "
          "Raise `ulimit -v` or `ulimit -d`, or start with OMP_NUM_THREADS=1, which takes the least\n",
          static_cast<int>(needed / 1e6));
  _exit(2);
}

// The loader calls the entries of this section before it sets up any library.
__attribute__((section(".preinit_array"), used)) void (*const before_libraries)(int, char**,
                                                                                char**) = require_room_for_blas;

}  // namespace
