#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <ermine/base/error.hpp>
#include <ermine/base/limits.hpp>
#include <ermine/base/memory.hpp>

namespace ermine {
namespace {

/// The least of the physical memory, the control groups' limits, and what the process's own limits leave.
double usable_bytes() {
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min({physical, group_limits().bytes, free_address_space()});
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
  constexpr double gigabyte = 1e9;
  throw InputError(where,
                   fmt::format("{} needs about {:.3g} GB of memory, and this process may use {:.3g} GB", job,
                               needed / gigabyte, usable / gigabyte),
                   "Use fewer rows or features, or a larger machine");
}

}  // namespace ermine
