#include <ermine/deletion/one_step_bound.hpp>

namespace ermine {

OneStepBound::OneStepBound(const DeletionModel& model) : model_(model) {
  const Problem& problem = model.problem();
  const LocalModel& local = model.local();
  const Index columns = problem.columns();
  // Each curvature's slope is taken over the farthest that a large deletion could move that row.
  Vector pulls = local.slopes.cwiseAbs().cwiseProduct(local.reach.cwiseSqrt());
  constexpr int large_percentile = 99;  // not the greatest, or one outlier would loosen every row's bound
  const auto large = pulls.begin() + (pulls.size() - 1) * large_percentile / 100;
  std::nth_element(pulls.begin(), large, pulls.end());
  constexpr double least_relative_move = 1e-6;  // a shorter move would be lost in the rounding of z
  constexpr double least_move = 1e-100;         // it is divided by
  const Vector moves = (*large * local.reach.cwiseSqrt())
                           .cwiseMax(least_relative_move * local.z.cwiseAbs())
                           .cwiseMax(least_move);
  const Vector change = (problem.curvatures(local.z + moves) - local.curvatures)
                            .cwiseAbs()
                            .cwiseMax((problem.curvatures(local.z - moves) - local.curvatures).cwiseAbs());
  const Vector slope_squared = change.cwiseQuotient(moves).cwiseAbs2();
  constexpr double least_curvature = 1e-300;  // avoids 0 / 0 for a row that stays flat
  form_ = weighted_gram(local.whitened,
                        slope_squared.cwiseProduct(local.reach)
                            .cwiseQuotient(4 * local.curvatures.cwiseMax(change).cwiseMax(least_curvature)));
  symmetrise(form_);
  stretch_ = model.total_stretch().times(1 / std::sqrt(static_cast<double>(columns)));
  penalty_share_ = std::min(1.0, local.ridge * square(model.total_stretch().features));
}

Vector OneStepBound::relative_errors(const std::vector<Index>& rows, const Matrix& starts) const {
  // The bound is several times the usual error; a third of it is still well within the promised factor of ten.
  constexpr double slack = 3;
  const Vector forms = (starts * form_).cwiseProduct(starts).rowwise().sum().cwiseAbs().cwiseSqrt();
  const std::vector<ChangeSize> sizes = model_.sizes(starts);
  Vector shares(starts.rows());
  std::vector<ChangeSize> trusted_sizes;
  for (Index k = 0; k < shares.size(); ++k) {
    const Index i = rows[k];
    shares[k] = (forms[k] / slack + std::abs(model_.shift(i)) * penalty_share_) / model_.gap(i);
    trusted_sizes.push_back(shares[k] < settled_share ? sizes[k] : ChangeSize());
  }
  const ErrorScale scale = model_.error_scale(median_size(trusted_sizes).capped_at(model_.typical_step()));
  Vector errors(starts.rows());
  for (Index k = 0; k < errors.size(); ++k) {
    // The error may point along the step, or anywhere.
    errors[k] = shares[k] * std::max(scale.relative(sizes[k], sizes[k]),
                                     scale.relative(stretch_.times(starts.row(k).norm()), sizes[k]));
  }
  return errors;
}

}  // namespace ermine
