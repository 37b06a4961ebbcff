#include <algorithm>

#include <ermine/deletion/curvature_range.hpp>

namespace ermine {
namespace {

/// Added to both curvatures of a ratio, so that a row that had none and has none counts as unchanged.
constexpr double no_curvature = 1e-200;

struct Extremes {
  double least;
  double greatest;
  double total;
};

/// Multiplies the curvatures by their rows' weights, and finds the extremes of their ratios to the model's.
ERMINE_VECTORISED Extremes weigh_and_compare(Out curvatures, const double* weights, const double* inverses) {
  double least = 1;
  double greatest = 1;
  double total = 0;
  double* now = curvatures.data();
  const std::size_t count = curvatures.size();
#pragma omp simd reduction(min : least) reduction(max : greatest) reduction(+ : total)
  for (std::size_t j = 0; j < count; ++j) {
    now[j] *= weights[j];
    const double ratio = (now[j] + no_curvature) * inverses[j];
    least = ratio < least ? ratio : least;
    greatest = ratio > greatest ? ratio : greatest;
    total += now[j];
  }
  return {least, greatest, total};
}

ERMINE_VECTORISED double shortfall(double share, In now, const double* before, const double* reach) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t j = 0; j < now.size(); ++j) {
    const double missing = share * before[j] - now[j];
    sum += missing > 0 ? missing * reach[j] : 0;
  }
  return sum;
}

}  // namespace

CurvatureRange::CurvatureRange(const DeletionModel& model)
    : model_(model), inverse_curvatures_((model.local().curvatures.array() + no_curvature).inverse()) {
  const Problem& problem = model.problem();
  const Vector row_squares = problem.x().rowwise().squaredNorm();
  longest_row_squared_ = row_squares.maxCoeff();
  hessian_trace_ = model.local().curvatures.dot(row_squares) + problem.on_penalised(model.local().ridge).sum();
}

void CurvatureRange::count(Index deleted, Index first, In z, Out work, Tally& tally) const {
  const Problem& problem = model_.problem();
  const LocalModel& local = model_.local();
  problem.loss->curvature(z, in(problem.y).subspan(first, z.size()), work);
  // The deleted row is in neither Hessian: it counts as unchanged, and adds nothing to the total.
  if (deleted >= first && deleted < first + std::ssize(z) && problem.weights[deleted] > 0) {
    work[deleted - first] = local.curvatures[deleted] / problem.weights[deleted];
    tally.total -= local.curvatures[deleted];
  }
  const Extremes found = weigh_and_compare(work, &problem.weights[first], &inverse_curvatures_[first]);
  tally.least_ratio = std::min(tally.least_ratio, found.least);
  tally.greatest_ratio = std::max(tally.greatest_ratio, found.greatest);
  tally.total += found.total;
  for (std::size_t k = 0; k < shares.size() && shares[k] > found.least; ++k)
    tally.shortfalls[k] += shortfall(shares[k], work, &local.curvatures[first], &local.reach[first]);
}

HessianRange CurvatureRange::range(Index deleted, const Tally& tally) const {
  if (!std::isfinite(tally.total)) return {};
  const double penalty_ratio = 1 + model_.shift(deleted);
  const double gap = std::min(1.0, model_.gap(deleted));
  double least =
      std::max(std::min(tally.least_ratio, penalty_ratio), penalty_ratio * kept_by_ridge(tally.total));
  for (std::size_t k = 0; k < shares.size(); ++k)
    least = std::max(least, std::min(shares[k], penalty_ratio) - tally.shortfalls[k] / gap);
  return {least, std::max(tally.greatest_ratio, penalty_ratio)};
}

// In coefficients (a, b), with b the intercept, H is at least ridge |a|^2 + C (m.a + b)^2, where C is the rows'
// total curvature and m their mean under it. Its inverse is then at most (1 + |m|^2) / ridge + 1 / C, and N is
// at most its own trace.
double CurvatureRange::kept_by_ridge(double total_curvature) const {
  const double ridge = model_.local().ridge;
  if (ridge == 0) return 0;
  if (!model_.problem().intercept()) return ridge / hessian_trace_;
  if (!(total_curvature > 0)) return 0;
  return 1 / (longest_row_squared_ / ridge + 1 / total_curvature) / hessian_trace_;
}

}  // namespace ermine
