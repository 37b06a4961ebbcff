#include <ermine/measures/count_scores.hpp>
#include <ermine/measures/doubt.hpp>
#include <ermine/measures/spread_model.hpp>
#include <ermine/measures/tail_model.hpp>
#include <ermine/numerics/ranks.hpp>
#include <ermine/problem/link.hpp>

namespace ermine {
namespace {

/// Fewer errors than this cannot show that one of them is out of line.
constexpr Index fewest_rows = 6;
/// A label that this share of the rows has, such as a cost of 0, is a usual outcome and no error.
constexpr double usual_share = 1.0 / 3;
/// Errors below this share of the labels' spread are rounding.
constexpr double negligible_error = 1e-6;
/// A rate times its weight counts as a whole number within this, since the rate was written with few digits.
constexpr double whole_tolerance = 0.02;
/// The error of a predicted count may widen its law by this factor at most. A row that is far out in its
/// features would otherwise excuse any count.
constexpr double greatest_inflation = 10;
/// An error that is this many times the next is gross, however the spread varies. Under t(2) noise, the
/// heaviest that is allowed for, a gap of g or more has the chance 1 / g^2.
constexpr double gross_gap = 8;

/// Errors that would have one spread if the model's own assumptions held.
struct Errors {
  std::vector<Index> rows;
  Vector values;
  double least_spread;
};

/// The factor that turns each label into a count: 1, or for a rate, its weight. Nothing if there is none.
std::optional<Vector> exposures(const UnseenRows& rows) {
  const Problem& problem = rows.problem;
  if (problem.loss->traits().labels != Labels::count) return std::nullopt;
  if (problem.y == problem.y.array().round().matrix()) return Vector::Ones(problem.rows());
  const Vector weights = rows.weight_unit * problem.weights;
  const Eigen::ArrayXd counts = problem.y.cwiseProduct(weights);
  const bool whole = !problem.equal_weights() && ((counts - counts.round()).abs() < whole_tolerance).all();
  return whole ? std::optional(weights) : std::nullopt;
}

Errors errors_of_counts(const UnseenRows& unseen, std::vector<Index> rows, const Vector& exposure) {
  const Problem& problem = unseen.problem;
  const Vector counts = problem.y.cwiseProduct(exposure).array().round();
  const Vector means = responses(*problem.loss, unseen.predictions).cwiseProduct(exposure);
  Vector scores = count_scores(counts(rows), means(rows),
                               (1 - unseen.leverage(rows).array()).inverse().min(greatest_inflation));
  return {std::move(rows), std::move(scores), 1};
}

Errors errors_of_quantities(const UnseenRows& unseen, std::vector<Index> rows) {
  const Problem& problem = unseen.problem;
  std::vector<double> labels = to_std(problem.y);
  std::sort(labels.begin(), labels.end());
  double resolution = infinity;  // the least step between two labels
  for (auto first = labels.begin(); first != labels.end();) {
    const auto end = std::upper_bound(first, labels.end(), *first);
    if (end != labels.end()) resolution = std::min(resolution, *end - *first);
    if (static_cast<double>(end - first) >= usual_share * static_cast<double>(labels.size()))
      std::erase_if(rows, [&](Index i) { return problem.y[i] == *first; });
    first = end;
  }
  const Eigen::ArrayXd residuals = problem.y - responses(*problem.loss, unseen.predictions);
  // A great weight may say that a row counts for much, not that it is precise, so it does not enlarge the
  // error.
  const Eigen::ArrayXd weights = (problem.weights / median(to_std(problem.weights))).cwiseMin(1);
  const Eigen::ArrayXd precisions = (weights * (1 - unseen.leverage.array())).sqrt();
  const double centre = (median(to_std(residuals(rows))) - median(to_std(-residuals(rows)))) / 2;
  Vector values = ((residuals - centre) * precisions)(rows);
  return {std::move(rows), std::move(values),
          std::max(resolution / 2, negligible_error * robust_spread(problem.y))};
}

}  // namespace

Doubts doubt_quantities(const UnseenRows& rows) {
  const Problem& problem = rows.problem;
  std::vector<Index> known = index_range(problem.rows());
  std::erase_if(known, [&](Index i) { return !std::isfinite(rows.predictions[i]) || !(rows.leverage[i] < 1); });
  Vector chances = Vector::Constant(problem.rows(), undefined);
  if (std::ssize(known) < fewest_rows) return {chances};
  chances(known).setZero();

  const std::optional<Vector> exposure = exposures(rows);
  const Errors errors = exposure ? errors_of_counts(rows, known, *exposure) : errors_of_quantities(rows, known);
  if (errors.values.size() < fewest_rows || !errors.values.allFinite() || std::isinf(errors.least_spread))
    return {chances};
  std::vector<Vector> likely{rows.predictions(errors.rows)};
  if (!problem.equal_weights()) likely.emplace_back(problem.weights(errors.rows).array().log());
  const Vector spreads =
      fit_spreads(errors.values.cwiseAbs(), likely, problem.x(), errors.rows).cwiseMax(errors.least_spread);
  chances(errors.rows) =
      doubt_errors(errors.values.cwiseQuotient(spreads), errors.least_spread / median(to_std(spreads)));
  Vector sizes = errors.values.cwiseAbs().cwiseMax(errors.least_spread);
  Index worst = 0;
  const double largest = sizes.maxCoeff(&worst);
  sizes[worst] = 0;
  if (const double gap = largest / sizes.maxCoeff(); gap > gross_gap)
    chances[errors.rows[worst]] = std::max(chances[errors.rows[worst]], 1 - 1 / square(gap));
  const double one_spread = std::max(errors.least_spread, robust_scale(errors.values.cwiseAbs()));
  return {chances, has_long_tail(errors.values / one_spread)};
}

}  // namespace ermine
