#include <ermine/infer/safeguards.hpp>

namespace ermine {
namespace {

/// With fewer columns, a row's leverage comes from rows that are like it, and share its spread.
constexpr Index many_columns = 7;
/// The variance is at least 1 - leverage of the truth, so below this mean leverage it cannot be far off.
constexpr double least_leverage = 0.1;
/// The factor by which the unmixed residuals must raise the variance.
constexpr double least_rise = 1.05;

/// The noise is skewed if its signs are unbalanced by so many standard errors.
constexpr double least_imbalance = 2;
/// At this skewness of an estimate, a t test at 5% rejects about 5.5% of true zeros.
constexpr double least_skewness = 0.2;

/// The share of a coefficient's variance that its rows' weights may hide.
constexpr double greatest_shortfall = 0.1;
constexpr double least_gap_for_mixing = 1e-6;

/// With s_i = slope_i^2 / (1 - h_i), the mean of s_i is (1 - h_i) times row i's own variance, and this from the
/// others: c_i^2 sum_{j != i} (b_i.b_j)^2 variance_j / (1 - h_i).
Eigen::ArrayXd from_other_rows(const LocalModel& local, const Eigen::ArrayXd& gaps, const Vector& variances) {
  Matrix form = weighted_gram(local.whitened, variances);
  symmetrise(form);
  const Eigen::ArrayXd from_all = Matrix(local.whitened * form).cwiseProduct(local.whitened).rowwise().sum();
  return local.curvatures.array().square() * (from_all - local.reach.array().square() * variances.array()) /
         gaps;
}

}  // namespace

void allow_for_mixed_residuals(const Problem& problem, const LocalModel& local, const Matrix& responses,
                               const Vector& whole, Variances& found) {
  const Eigen::ArrayXd leverage = local.leverage();
  const Eigen::ArrayXd gaps = (1 - leverage).max(least_gap_for_mixing);
  // For each coefficient, sum_i u_i^2 above_i over sum_i u_i^2 below_i.
  const auto ratio = [&](const Vector& above, const Vector& below) {
    return Eigen::ArrayXd(
        column_squares(responses, in(above)).cwiseQuotient(column_squares(responses, in(below))));
  };
  const Eigen::ArrayXd mean_leverage = ratio(leverage * local.curvatures.array(), local.curvatures);
  if (!(mean_leverage > least_leverage).any()) return;

  Eigen::Array<bool, Eigen::Dynamic, 1> understated = Eigen::Array<bool, Eigen::Dynamic, 1>::Zero(whole.size());
  if (local.whitened.cols() >= many_columns) {
    const Vector powers = local.slopes.array().square() / gaps;
    understated = ratio((powers.array() - from_other_rows(local, gaps, powers)) / gaps, powers) > least_rise;
  }
  if (!problem.equal_weights()) {
    // The slopes' variances if the weights say how much a row counts, and not how precise it is.
    const Vector variances = problem.weights.cwiseProduct(local.curvatures);
    understated = understated || ratio(gaps * variances.array() + from_other_rows(local, gaps, variances),
                                       variances) < 1 - greatest_shortfall;
  }
  for (Index j = 0; j < whole.size(); ++j) {
    if (!(mean_leverage[j] > least_leverage && understated[j])) continue;
    found.variance[j] = whole[j];
    found.dof[j] = std::max(1.0, (1 - mean_leverage[j]) * found.dof[j]);
  }
}

void allow_for_heavy_weights(const Problem& problem, const LocalModel& local, const Matrix& responses,
                             Variances& found) {
  constexpr double far_fewer = 0.25;  // so that mildly unequal weights keep the usual formula
  if (problem.equal_weights()) return;
  const bool real = problem.loss->traits().labels == Labels::real;
  const Vector variances = problem.weights.cwiseProduct(real ? problem.weights : local.curvatures);
  for (Index j = 0; j < responses.cols(); ++j) {
    const Vector parts = responses.col(j).cwiseAbs2().cwiseProduct(variances);
    const double dof = 1 / (parts / parts.sum()).squaredNorm();
    if (dof < far_fewer * found.dof[j]) found.dof[j] = dof;
  }
}

void allow_for_skewed_noise(const Problem& problem, const LocalModel& local, const Matrix& responses,
                            Variances& found) {
  // For classes and counts the skew is the model's own, and the exact deletions allow for it.
  if (problem.loss->traits().labels != Labels::real) return;
  const Eigen::ArrayXd roots = problem.weights.array().sqrt();
  const Eigen::ArrayXd scores = local.slopes.array() / roots;
  const auto n = static_cast<double>(scores.size());
  if (std::abs(scores.sign().sum()) < least_imbalance * std::sqrt(n)) return;
  const double power = scores.square().mean();
  const double skewness = (scores / std::sqrt(power)).cube().mean();
  for (Index j = 0; j < responses.cols(); ++j) {
    const Vector parts = responses.col(j).array() * roots;
    if (!(std::abs(skewness * parts.normalized().array().cube().sum()) > least_skewness)) continue;
    const double pooled = parts.squaredNorm() * power * n / (n - static_cast<double>(problem.columns()));
    found.variance[j] = std::max(found.variance[j], pooled);
  }
}

}  // namespace ermine
