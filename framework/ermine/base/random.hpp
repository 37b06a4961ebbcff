#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <vector>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

/// A random stream named by a seed, a purpose and some counters. Streams with different names are independent,
/// so what one part of a run draws never shifts another's numbers.
class ERMINE_API Random {
 public:
  Random(std::uint64_t seed, std::string_view purpose, std::initializer_list<Index> counters = {});
  Random(Random&&) noexcept;
  Random& operator=(Random&&) noexcept;
  ~Random();

  double normal();
  void fill_normal(Out values);
  double uniform();        ///< in [0, 1)
  Index below(Index end);  ///< in 0 .. end - 1
  void shuffle(std::vector<Index>& items);

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace ermine
