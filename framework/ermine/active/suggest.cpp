#include <ermine/active/suggest.hpp>

namespace ermine {

std::vector<Pick> suggest_rows(const Problem& pool, const Selector& selector, const Metric* error_rate,
                               Index count, std::uint64_t seed) {
  std::vector<Index> labelled;
  for (Index i = 0; i < pool.rows(); ++i) {
    if (!std::isnan(pool.y[i])) labelled.push_back(i);
  }
  const Problem own = pool.features->wide() ? pool.narrowed() : pool;
  Learner learner(own, selector, {nullptr, error_rate}, std::ssize(labelled), Random(seed, "suggest"));
  learner.label(labelled);
  return learner.choose(std::min(count, pool.rows()));
}

}  // namespace ermine
