#include <algorithm>

#include <boost/math/distributions/students_t.hpp>

#include <ermine/base/vector_math.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {
using DoublePolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using StudentLaw = boost::math::students_t_distribution<double, DoublePolicy>;
}  // namespace

double normal_quantile(double share) {
  return -std::sqrt(2.0) * boost::math::erfc_inv(2 * share, DoublePolicy());
}

double two_sided_p(double score, double dof) {
  if (std::isnan(score) || !(dof > 0)) return undefined;
  if (std::isinf(dof) || std::isinf(score)) return 2 * normal_cdf(-std::abs(score));
  return 2 * cdf(StudentLaw(dof), -std::abs(score));
}

double critical_value(double level, double dof) { return -quantile(StudentLaw(dof), (1 - level) / 2); }

std::vector<Index> ascending_order(In values) {
  std::vector<Index> order;
  for (Index k = 0; k < std::ssize(values); ++k) {
    if (!std::isnan(values[k])) order.push_back(k);
  }
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return values[a] < values[b]; });
  return order;
}

std::vector<double> holm(In p_values) {
  std::vector<double> adjusted(p_values.size(), undefined);
  const std::vector<Index> order = ascending_order(p_values);
  auto left = static_cast<double>(order.size());
  double highest = 0;
  for (const Index k : order) adjusted[k] = highest = std::clamp(p_values[k] * left--, highest, 1.0);
  return adjusted;
}

std::vector<double> benjamini_hochberg(In p_values) {
  std::vector<double> adjusted(p_values.size(), undefined);
  const std::vector<Index> order = ascending_order(p_values);
  const auto tests = static_cast<double>(order.size());
  double lowest = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    const Index k = order[rank - 1];
    adjusted[k] = lowest = std::min(lowest, p_values[k] * tests / static_cast<double>(rank));
  }
  return adjusted;
}

}  // namespace ermine
