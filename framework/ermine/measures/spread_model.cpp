#include <ermine/measures/spread_model.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/ranks.hpp>

namespace ermine {
namespace {

constexpr double normal_mean = 0.7978845608028654;  // of |Z|
/// An error counts as at most this many times its expected size. Of normal errors, 2% are larger.
constexpr double largest_ratio = 3;
/// An error beyond this many times, which is 6 standard deviations, may be gross, and counts as an ordinary
/// one. Otherwise a gross error at the edge of the data would raise the spread there, and hide in it.
constexpr double gross_ratio = 7.5;
/// A covariate is cut off at so many standard deviations, so that no single row speaks for it.
constexpr double farthest_covariate = 3;
/// In the fit its normal scores are cut off too, so that the spread is not extrapolated to the outermost rows.
constexpr double farthest_score = 2.3;
/// Standard errors by which a likely covariate must matter. A column must also beat the best of them by chance.
constexpr double least_score = 2;
constexpr double score_above_chance = 0.5;
/// In a very long file, a correlation below this is clear but too small to matter.
constexpr double least_correlation = 0.03;
constexpr Index most_covariates = 5;
constexpr Index rows_for_a_covariate = 15;
constexpr int most_fitting_steps = 30;
constexpr double settled_step = 1e-3;
/// No row's spread is taken to be less than this share of the typical one. A corner where the labels happen to
/// agree would otherwise make any difference look gross.
constexpr double least_share = 0.25;

/// Fits log E[distance] = terms.coefficients by Fisher scoring, as a gamma model would.
class LogSpread {
 public:
  LogSpread(const Vector& distances, double scale)
      : distances_(distances),
        terms_(Matrix::Ones(distances.size(), 1)),
        logs_(Vector::Constant(distances.size(), std::log(normal_mean * scale))) {}

  [[nodiscard]] Vector spreads() const { return logs_.array().exp() / normal_mean; }

  /// How much larger than expected each error is, with a mean of 0.
  [[nodiscard]] Vector surprises() const {
    const Eigen::ArrayXd all = ratios();
    return all - all.mean();
  }

  /// Adds a covariate's normal scores and their squares.
  void add(const Vector& covariate) {
    const Vector scores = normal_scores(covariate).cwiseMin(farthest_score).cwiseMax(-farthest_score);
    terms_.conservativeResize(Eigen::NoChange, terms_.cols() + 2);
    terms_.rightCols(2) << scores, scores.cwiseAbs2();
    // One row's worth of ridge lets a covariate of two values have both terms.
    const Factor factor = Factor::of(terms_, Vector::Ones(terms_.rows()), Vector::Ones(terms_.cols())).value();
    for (int count = 0; count < most_fitting_steps; ++count) {
      const Vector step = terms_ * factor.solve(terms_.transpose() * (ratios() - 1).matrix());
      logs_ += step;
      if (step.cwiseAbs().maxCoeff() < settled_step) break;
    }
  }

 private:
  [[nodiscard]] Eigen::ArrayXd ratios() const {
    const Eigen::ArrayXd plain = distances_.array() / logs_.array().exp();
    return (plain > gross_ratio).select(1, plain.min(largest_ratio));
  }

  const Vector& distances_;
  Matrix terms_;
  Vector logs_;
};

/// For each column, the greater of its own and its square's correlation with `surprises`.
Vector correlations(const MatrixIn& x, const std::vector<Index>& rows, const Vector& surprises) {
  using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
  const auto n = static_cast<double>(rows.size());
  Row mean = Row::Zero(x.cols());
  for (const Index i : rows) mean += x.row(i).array() / n;
  Row unit = Row::Zero(x.cols());
  for (const Index i : rows) unit += (x.row(i).array() - mean).square() / n;
  unit = (unit > 0).select(unit.rsqrt(), 0);
  // For the powers 1, 2 and 4, their sums; for 1 and 2, their products with the surprises.
  Eigen::Array<double, 5, Eigen::Dynamic, Eigen::RowMajor> sums = Eigen::ArrayXXd::Zero(5, x.cols());
  Row cut(x.cols());
  for (Index k = 0; const Index i : rows) {
    cut = ((x.row(i).array() - mean) * unit).min(farthest_covariate).max(-farthest_covariate);
    sums.row(0) += cut;
    sums.row(1) += cut.square();
    sums.row(2) += cut.square().square();
    sums.row(3) += surprises[k] * cut;
    sums.row(4) += surprises[k++] * cut.square();
  }
  const auto correlation = [&](Index sum, Index squares, Index products) {
    constexpr double least_variance = 1e-6;
    const Row variation = sums.row(squares) - sums.row(sum).square() / n;
    return Row((variation > least_variance * n).select(sums.row(products).abs() * variation.rsqrt(), 0));
  };
  return correlation(0, 1, 3).max(correlation(1, 2, 4)).transpose() / surprises.norm();
}

}  // namespace

Vector fit_spreads(const Vector& distances, const std::vector<Vector>& likely, const MatrixIn& x,
                   const std::vector<Index>& rows) {
  const double scale = robust_scale(distances);
  if (scale == 0) return Vector::Zero(distances.size());
  const auto matters = [&](double correlation, double score) {
    return correlation > std::max(least_correlation, score / std::sqrt(static_cast<double>(rows.size())));
  };
  LogSpread model(distances, scale);
  Index room = std::min(most_covariates, distances.size() / rows_for_a_covariate);
  for (const Vector& covariate : likely) {
    if (room == 0 ||
        !matters(correlations(Matrix(covariate), index_range(covariate.size()), model.surprises())[0],
                 least_score))
      continue;
    model.add(covariate);
    --room;
  }
  const double best_by_chance = std::sqrt(2 * std::log(2 * static_cast<double>(x.cols())));
  for (; room > 0; --room) {
    Index best = 0;
    const double correlation = correlations(x, rows, model.surprises()).maxCoeff(&best);
    if (!matters(correlation, std::max(least_score, best_by_chance + score_above_chance))) break;
    model.add(x(rows, best));
  }
  return model.spreads().cwiseMax(least_share * scale);
}

}  // namespace ermine
