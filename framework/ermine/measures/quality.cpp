#include <ermine/deletion/group_deletions.hpp>
#include <ermine/measures/quality.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/problem/link.hpp>

namespace ermine {
namespace {

/// The level of a two-sided interval whose lower end gives a one-sided test at 5%.
constexpr double test_level = 0.9;
/// Fewer rows or groups than this cannot show a gain, as the penalty was tuned on the same ones.
constexpr double fewest_units = 5;
/// A gain below this share of the error is rounding.
constexpr double rounding_of_gain = 1e-9;

/// The best constant's predictions, with each row or group left out in turn.
Vector unseen_constant(const Problem& problem, const Groups& groups) {
  const double best = best_constant(problem).value_or(0);
  Vector constant = Vector::Constant(problem.rows(), best);
  if (!problem.intercept()) return constant;
  if (!groups.empty()) {
    const Problem alone{std::make_shared<Features>(Matrix::Ones(problem.rows(), 1), true), problem.y,
                        problem.weights, problem.loss, std::make_shared<ElasticPenalty>(ElasticWeights{})};
    const Fit fitted{Vector::Constant(1, best), constant};
    return delete_groups(alone, fitted, groups).predictions(alone, constant, groups);
  }
  // One row moves a constant so little that one Newton step is enough.
  const Eigen::ArrayXd curvatures = problem.curvatures(constant);
  const Eigen::ArrayXd others = curvatures.sum() - curvatures;
  return constant.array() + (others > 0).select(problem.slopes(constant).array() / others, 0);
}

bool is_zero_when_perfect(const Metric& metric, const Loss& loss) {
  constexpr double rounding = 1e-12;
  if (loss.traits().labels == Labels::binary) return true;  // as a limit
  const Vector z = Eigen::Vector2d(0.5, 2);
  Vector errors(z.size());
  metric.error(loss, in(z), in(responses(loss, z)), out(errors));
  return metric.traits().needs_two_classes || errors.isZero(rounding);
}

}  // namespace

Quality judge_quality(const Problem& problem, const Metric& metric, const Vector& unseen,
                      const Groups& groups) {
  const Vector constant = unseen_constant(problem, groups);
  const auto known = unseen.array().isFinite() && constant.array().isFinite();
  const Vector shares = known.select(problem.weights, 0) / known.select(problem.weights, 0).sum();
  const auto parts_at = [&](const Vector& z) {
    Vector errors(z.size());
    metric.error(*problem.loss, in(z), in(problem.y), out(errors));
    return Vector(known.select(shares.cwiseProduct(errors), 0));
  };
  if (known.count() == 0) return {};
  const Vector own = parts_at(unseen);
  const Vector plain = parts_at(constant);
  Quality quality{own.sum(), plain.sum()};
  if (is_zero_when_perfect(metric, *problem.loss)) quality.reduction = 1 - quality.error / quality.baseline;

  const double gain = quality.baseline - quality.error;
  Vector deviations = plain - own - gain * shares;
  if (!groups.empty()) {
    Vector sums(std::ssize(groups));
    for (Index g = 0; g < sums.size(); ++g) sums[g] = deviations(groups[g]).sum();
    deviations = std::move(sums);
  }
  const auto count = static_cast<double>(deviations.size());
  const double standard_error = deviations.norm() * std::sqrt(count / (count - 1));
  quality.clearly_better = count >= fewest_units && gain > rounding_of_gain * std::abs(quality.baseline) &&
                           gain > critical_value(test_level, count - 1) * standard_error;
  return quality;
}

}  // namespace ermine
