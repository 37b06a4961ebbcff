#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Shows on standard error how far long work has got and the time that remains. Work that ends within a second
/// shows nothing, and of nested ones only the outermost shows. Thread-safe.
class ERMINE_API Progress {
 public:
  Progress(std::string work, Index total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(Index done);

  /// Off until a front end turns it on.
  static void enable();

 private:
  std::string work_;
  Index total_;
  Index done_ = 0;
  bool outermost_;
  bool shown_ = false;
  double next_update_ = 1;
  Stopwatch watch_;
  std::mutex mutex_;
};

}  // namespace ermine
