#pragma once

#include <string>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

// What the system lets this process use. A limit that is not set is infinite.
namespace ermine {

struct GroupLimits {
  double bytes = infinity;
  double cores = infinity;  ///< the quota of processor time, which need not be whole
};

/// The tightest limits of this process's control groups and of the groups above them, in cgroup v1 and v2.
/// Containers and job schedulers set these. `process` is the process's folder in /proc.
ERMINE_API GroupLimits group_limits(const std::string& process = "/proc/self");

/// The bytes that `ulimit -v` and `ulimit -d` leave, beyond what is mapped by now.
ERMINE_API double free_address_space();

/// OpenBLAS maps a buffer of this size for each of its threads, and another for each thread that is calling it.
/// If the system refuses one, it tries again for ever. So ermine must see to it that there is room. The size is
/// OpenBLAS's BUFFER_SIZE on x86-64, and a megabyte for its padding.
inline constexpr double blas_buffer_bytes = (128 + 1) << 20;

}  // namespace ermine
