#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <ermine/base/parallel.hpp>
#include <ermine/measures/count_scores.hpp>
#include <ermine/numerics/ranks.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

using Quiet =
    boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                  boost::math::policies::evaluation_error<boost::math::policies::ignore_error>>;

/// The overdispersion is one number, which so many rows fix well enough.
constexpr Index rows_for_dispersion = 2000;
/// The variance above a Poisson law's, beside it, that is tried at the mean count: 2^-6, 2^-5, ..., 2^20.
constexpr int least_power = -6;
constexpr int greatest_power = 20;
/// A law this close to Poisson's stands for it.
constexpr double least_excess = 1e-4;
/// Means are held within these, so that a wild prediction gives a far tail and no overflow.
constexpr double least_mean = 1e-12;
constexpr double greatest_mean = 1e15;
constexpr double least_tail = 1e-300;
/// The wrong counts that a file is expected to hold while its overdispersion is found.
constexpr double expected_errors = 0.1;

struct NegativeBinomial {
  double size;
  double failure;  ///< 1 - mean / variance

  NegativeBinomial(double mean, double variance_over_mean) {
    const double excess = std::max(variance_over_mean - 1, least_excess);
    size = mean / excess;
    failure = excess / (1 + excess);
  }

  [[nodiscard]] double log_probability(double count) const {
    const auto log_gamma = [](double x) { return boost::math::lgamma(x, Quiet()); };
    return log_gamma(count + size) - log_gamma(size) - log_gamma(count + 1) + size * std::log1p(-failure) +
           count * std::log(failure);
  }
  [[nodiscard]] double at_least(double count) const {
    return count > 0 ? boost::math::ibeta(count, size, failure, Quiet()) : 1;
  }
  [[nodiscard]] double at_most(double count) const {
    return boost::math::ibetac(count + 1, size, failure, Quiet());
  }
};

/// The variance is mean (1 + excess), where the excess is the same for all rows or grows with the mean.
struct Dispersion {
  double constant = 0;
  double per_count = 0;
};

}  // namespace

Vector count_scores(const Vector& counts, const Vector& means, const Vector& inflation) {
  const Vector held = means.cwiseMax(least_mean).cwiseMin(greatest_mean);
  const auto law_of = [&](Index i, Dispersion dispersion) {
    return NegativeBinomial(held[i], (1 + dispersion.constant + dispersion.per_count * held[i]) * inflation[i]);
  };
  const std::vector<Index> rows =
      evenly_ranked((counts - held).cwiseQuotient(held.cwiseSqrt()), rows_for_dispersion);
  // A wrong count may be of any size, with the probability 1 / (count + 1) over the sum of those. No row counts
  // as less likely than that, or a gross error would pass for overdispersion.
  const double log_error_rate =
      std::log(expected_errors / static_cast<double>(rows.size()) / (1 + std::log1p(counts.maxCoeff())));
  const auto log_likelihood = [&](Dispersion dispersion) {
    double sum = 0;
    for (const Index i : rows)
      sum += std::max(law_of(i, dispersion).log_probability(counts[i]), log_error_rate - std::log1p(counts[i]));
    return sum;
  };
  const double typical_mean = median(to_std(held));
  Dispersion best;
  double highest = log_likelihood(best);
  for (int power = least_power; power <= greatest_power; ++power) {
    const double excess = std::ldexp(1, power);
    for (const Dispersion tried : {Dispersion{excess, 0}, Dispersion{0, excess / typical_mean}}) {
      if (const double height = log_likelihood(tried); height > highest)
        std::tie(best, highest) = std::pair(tried, height);
    }
  }

  constexpr Index rows_in_a_task = 4096;
  Vector scores(counts.size());
  parallel_blocks(counts.size(), rows_in_a_task, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      const NegativeBinomial law = law_of(i, best);
      const bool high = counts[i] > held[i];
      const double tail = high ? law.at_least(counts[i]) : law.at_most(counts[i]);
      scores[i] = tail < 0.5 ? (high ? -1 : 1) * normal_quantile(std::max(tail, least_tail)) : 0;
    }
  });
  return scores;
}

}  // namespace ermine
