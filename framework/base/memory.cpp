#include <algorithm>
#include <fstream>
#include <mutex>

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>

namespace ermine {
namespace {

/// The least of the physical memory, the address-space limit and the container's limit.
double usable_bytes() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  if (double limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) bytes = std::min(bytes, limit);
  return bytes;
}

}  // namespace

void release_freed_memory() {
#ifdef __GLIBC__
  // Under another allocator, such as a sanitizer's, the first call sets up glibc's, which is not thread-safe.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  malloc_trim(0);
#endif
}

void require_memory(double doubles, const std::string& where, const std::string& job) {
  static const double usable = usable_bytes();
  const double needed = doubles * sizeof(double);
  if (needed <= usable) return;
  throw InputError(where,
                   fmt::format("{} needs about {:.3g} GB of memory, and this machine has {:.3g} GB", job,
                               needed / 1e9, usable / 1e9),
                   "Use fewer rows or features, or a larger machine");
}

}  // namespace ermine
