#pragma once

#include <ermine/base/api.hpp>

// How many threads a run gets.
namespace ermine {

/// Sets the threads of every later run in this process, whichever thread starts it.
ERMINE_API void set_thread_limit(int threads);
/// What was set; or else OMP_NUM_THREADS; or else the cores that this process may use, within its CPU quota.
ERMINE_API int thread_limit();

/// While it lives, the pthread build of OpenBLAS uses at most this many threads. ermine links the OpenMP build,
/// which needs no such cap, but gets the other if NumPy has loaded that first.
class ERMINE_API BlasThreadCap {
 public:
  explicit BlasThreadCap(int threads);
  ~BlasThreadCap();
  BlasThreadCap(const BlasThreadCap&) = delete;
  BlasThreadCap& operator=(const BlasThreadCap&) = delete;

 private:
  int threads_;
};

/// Every run happens inside one of these. It gives the calling thread's loops and products `thread_limit`
/// threads, or fewer if a limit on the address space leaves no room for their buffers. InputError if it leaves
/// no room for one.
class ERMINE_API ThreadScope {
 public:
  ThreadScope();
  ~ThreadScope();
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

 private:
  int before_;
  int threads_;
  BlasThreadCap cap_;
};

}  // namespace ermine
