#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/seed_seq.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include <ermine/base/random.hpp>

namespace ermine {

// Boost's distributions, unlike the standard library's, give the same numbers on every platform.
struct Random::Engine {
  boost::random::mt19937_64 bits;
};

Random::Random(std::uint64_t seed, std::string_view purpose, std::initializer_list<Index> counters)
    : engine_(std::make_unique<Engine>()) {
  std::vector<std::uint32_t> name(purpose.begin(), purpose.end());
  const auto add = [&](std::uint64_t word) {
    name.push_back(static_cast<std::uint32_t>(word));
    name.push_back(static_cast<std::uint32_t>(word >> 32U));
  };
  add(seed);
  for (const Index counter : counters) add(counter);
  boost::random::seed_seq sequence(name.begin(), name.end());
  engine_->bits.seed(sequence);
}

Random::Random(Random&&) noexcept = default;
Random& Random::operator=(Random&&) noexcept = default;
Random::~Random() = default;

double Random::normal() { return boost::random::normal_distribution<double>()(engine_->bits); }

void Random::fill_normal(Out values) {
  for (double& value : values) value = normal();
}

double Random::uniform() { return boost::random::uniform_01<double>()(engine_->bits); }

Index Random::below(Index end) {
  return boost::random::uniform_int_distribution<Index>(0, end - 1)(engine_->bits);
}

void Random::shuffle(std::vector<Index>& items) {
  for (Index left = std::ssize(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
}

}  // namespace ermine
