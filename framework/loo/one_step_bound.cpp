#include <ermine/loo/one_step_bound.hpp>

namespace ermine {

OneStepBound::OneStepBound(const DeletionModel& model) : model_(model) {
  const Problem& problem = model.problem();
  const LocalModel& local = model.local();
  const Index columns = problem.columns();
  // Each curvature's slope is taken over the farthest that a large deletion could move that row.
  Vector pulls = local.slopes.cwiseAbs().cwiseProduct(local.reach.cwiseSqrt());
  const auto large = pulls.begin() + (pulls.size() - 1) * 99 / 100;
  std::nth_element(pulls.begin(), large, pulls.end());
  const Vector moves = (*large * local.reach.cwiseSqrt()).cwiseMax(1e-6 * local.z.cwiseAbs()).cwiseMax(1e-100);
  const Vector change = (problem.curvatures(local.z + moves) - local.curvatures)
                            .cwiseAbs()
                            .cwiseMax((problem.curvatures(local.z - moves) - local.curvatures).cwiseAbs());
  const Vector slope_squared = change.cwiseQuotient(moves).cwiseAbs2();
  form_ =
      weighted_gram(local.whitened, slope_squared.cwiseProduct(local.reach)
                                        .cwiseQuotient(4 * local.curvatures.cwiseMax(change).cwiseMax(1e-300)));
  symmetrise(form_);
  const double whole = model.lengths(Matrix::Identity(columns, columns)).norm();
  stretch_ = whole / std::sqrt(static_cast<double>(columns));
  penalty_share_ = std::min(1.0, local.ridge * whole * whole);
}

Vector OneStepBound::relative_errors(const std::vector<Index>& rows, const Matrix& starts) const {
  // The bound is several times the usual error; a third of it is still well within the promised factor of ten.
  constexpr double slack = 3;
  const Vector forms = (starts * form_).cwiseProduct(starts).rowwise().sum().cwiseAbs().cwiseSqrt();
  const Vector sizes = model_.lengths(starts);
  Vector errors(starts.rows());
  for (Index k = 0; k < errors.size(); ++k) {
    const Index i = rows[k];
    const double length = std::max(sizes[k], stretch_ * starts.row(k).norm());
    const double share = (forms[k] / slack + std::abs(model_.shift(i)) * penalty_share_) / model_.gap(i);
    errors[k] = share * length / std::max(sizes[k], model_.typical_change());
  }
  return errors;
}

}  // namespace ermine
