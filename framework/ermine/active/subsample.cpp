
#include <ermine/active/subsample.hpp>
#include <ermine/numerics/roots.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {

Vector harm_ranks(const Problem& problem, const TestError& validation, double least_fraction) {
  Vector ranks = Vector::Constant(problem.rows(), -infinity);
  std::vector<Index> left = index_range(problem.rows());
  Vector w;
  constexpr double fewest_rows = 3.0;  // ranking deletes one more, and a fit needs two
  for (double place = 0; static_cast<double>(left.size()) >
                         std::max(fewest_rows, least_fraction * static_cast<double>(problem.rows()));) {
    const Problem rest = problem.only(left);
    const Fit fitted = fit(rest, default_tolerance, w);
    const Vector help = -measure_rows(rest, fitted, {LooMethod::one_step, &validation}).influence;
    const std::vector<Index> order = ascending_order(in(help));
    constexpr int most_rounds = 50;  // each costs a refit, and ranks a fiftieth of the rows
    const Index count = std::min(std::ssize(order) / 2, 1 + problem.rows() / most_rounds);
    if (count == 0) break;
    for (Index k = 0; k < count; ++k) ranks[left[order[k]]] = place--;
    std::erase_if(left, [&](Index i) { return ranks[i] > -infinity; });
    w = fitted.w;
  }
  return ranks;
}

Vector subsample(const Problem& problem, const RowMeasures& measures, const Vector& harm, SubsampleRule rule,
                 double fraction, Random& random) {
  const Vector draws = Vector::NullaryExpr(problem.rows(), [&] { return random.uniform(); });
  if (fraction >= 1) return problem.weights;
  if (rule == SubsampleRule::dfbeta) {
    // A row is kept with a chance in proportion to its size, the root of its dfbeta over the mean.
    Eigen::ArrayXd sizes = measures.dfbeta.array().sqrt();
    constexpr double least_mean = 1e-300;  // avoids 0 / 0
    const double mean = sizes.isNaN().select(0, sizes).mean() + least_mean;
    // So large that a row whose deletion has no answer is all but surely kept.
    constexpr double size_if_undefined = 1e3;
    constexpr double least_size = 0.1;  // a kept row's weight is 1 / chance, and this bounds it
    sizes = sizes.isNaN().select(size_if_undefined, (sizes / mean).max(least_size));
    // 1 / least_size, at which every chance is 1.
    constexpr int largest_scale = 10;
    const double scale =
        find_root([&](double s) { return (s * sizes).min(1).mean() - fraction; }, 0, largest_scale);
    const Eigen::ArrayXd chances = (scale * sizes).min(1);
    return (draws.array() < chances).select(problem.weights.array() / chances, 0);
  }
  Vector keys = draws;
  if (rule == SubsampleRule::harmful) keys = harm;
  if (rule == SubsampleRule::margin) {
    keys = problem.loss->traits().labels == Labels::binary
               ? Vector(measures.prediction.cwiseAbs())
               : Vector(-(measures.prediction - problem.y).cwiseAbs());
  }
  const std::vector<Index> order = ascending_order(in(Vector(keys.array().isNaN().select(-infinity, keys))));
  const Index kept = std::max<Index>(1, std::lround(fraction * static_cast<double>(problem.rows())));
  return problem.without({order.begin() + kept, order.end()}).weights;
}

}  // namespace ermine
