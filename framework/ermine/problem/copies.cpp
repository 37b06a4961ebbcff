#include <map>

#include <ermine/problem/copies.hpp>
#include <ermine/problem/link.hpp>
#include <ermine/problem/wild_values.hpp>

namespace ermine {
namespace {

/// Of the sets of rows with equal features, this share must have one label, and chance must explain that in
/// fewer than one file in `1 / chance_limit`.
constexpr double least_agreement = 0.9;
constexpr double chance_limit = 1e-4;

/// The chance that so many independent rows with this mean label all have one label.
class Agreement {
 public:
  explicit Agreement(const Problem& problem) : link_(link_of(*problem.loss)) {
    std::map<double, double> counts;
    for (const double label : problem.y) ++counts[label];
    for (const auto& [label, count] : counts) commonest_ = std::max(commonest_, count);
    commonest_ /= static_cast<double>(problem.rows());
  }

  [[nodiscard]] double operator()(double mean, double rows) const {
    if (link_ == Link::logit) return std::pow((1 + mean) / 2, rows) + std::pow((1 - mean) / 2, rows);
    // Each further row repeats the first with at most the chance of the commonest label: for counts, often 0.
    return std::pow(link_ == Link::log ? std::max(commonest_, std::exp(-mean)) : commonest_, rows - 1);
  }

 private:
  Link link_;
  double commonest_ = 0;
};

/// The logarithm of Chernoff's bound on so many successes or more, of independent trials with this mean chance.
double log_tail_bound(double share, double chance, double trials) {
  if (share <= chance) return 0;
  const double failures = share < 1 ? (1 - share) * std::log((1 - share) / (1 - chance)) : 0;
  return -trials * (share * std::log(share / chance) + failures);
}

}  // namespace

std::vector<Copy> copied_rows(const Problem& problem, const Vector& z) {
  const std::vector<Index> firsts = first_equal_rows(problem.x());
  std::vector<Index> sizes(firsts.size());
  std::vector<char> mixed(firsts.size());
  for (Index i = 0; i < problem.rows(); ++i) {
    ++sizes[firsts[i]];
    if (problem.y[i] != problem.y[firsts[i]]) mixed[firsts[i]] = 1;
  }
  std::vector<Index> sets = index_range(problem.rows());
  std::erase_if(sets, [&](Index i) { return sizes[i] < 2; });
  const auto count = static_cast<double>(sets.size());
  const auto agreeing =
      static_cast<double>(std::count_if(sets.begin(), sets.end(), [&](Index i) { return mixed[i] == 0; }));
  if (sets.empty() || agreeing < least_agreement * count) return {};

  const Agreement agreement(problem);
  const Vector means = responses(*problem.loss, z);
  double expected = 0;
  for (const Index i : sets) expected += agreement(means[i], static_cast<double>(sizes[i]));
  if (log_tail_bound(agreeing / count, expected / count, count) > std::log(chance_limit)) return {};

  std::vector<Copy> copies;
  for (Index i = 0; i < problem.rows(); ++i) {
    if (firsts[i] != i && mixed[firsts[i]] == 0) copies.push_back({i, firsts[i]});
  }
  return copies;
}

Index merge_copies(Problem& problem, Vector& z) {
  std::vector<Index> merged;
  for (const Copy& copy : copied_rows(problem, z)) {
    problem.weights[copy.original] += problem.weights[copy.row];
    merged.push_back(copy.row);
  }
  if (merged.empty()) return 0;
  const std::vector<Index> kept = rows_other_than(merged, problem.rows());
  problem = problem.only(kept);
  z = z(kept).eval();
  return std::ssize(merged);
}

}  // namespace ermine
