#include <algorithm>
#include <map>

#include <ermine/measures/verdicts.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

constexpr double verdict_level = 0.05;

/// A few large errors often make up most of the variance. Among many deletions, some happen to move those few
/// test rows hardly at all, and their own standard error is then far too small. The pooled one is not, so the
/// larger counts.
double cautious_score(const ErrorDrops& drops, Index i) {
  return std::abs(drops.drop[i]) / std::max(drops.standard_error[i], drops.pooled_error[i]);
}

}  // namespace

bool labels_can_judge(In test_labels) {
  std::map<double, Index> counts;
  Index most = 0;
  for (const double label : test_labels) most = std::max(most, ++counts[label]);
  return std::ssize(test_labels) - most >= fewest_unusual_labels;
}

std::vector<bool> clear_drops(const ErrorDrops& drops, Index test_rows) {
  constexpr double hopeless_score = 1.9;  // not significant even alone, so its p-value is not worth computing
  std::vector<double> p_values(drops.drop.size(), 1);
  for (Index i = 0; i < drops.drop.size(); ++i) {
    const double score = cautious_score(drops, i);
    if (score > hopeless_score) p_values[i] = two_sided_p(score, static_cast<double>(test_rows - 1));
  }
  std::vector<bool> clear;
  for (const double p : holm(p_values)) clear.push_back(p < verdict_level);
  return clear;
}

}  // namespace ermine
