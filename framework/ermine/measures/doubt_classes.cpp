#include <ermine/measures/doubt.hpp>
#include <ermine/numerics/linear_system.hpp>

namespace ermine {
namespace {

/// Twice the gain in log likelihood that eps > 0 must bring. eps = 0 is at the edge of its range, so by chance
/// that is 0 or a chi-square of one degree of freedom, each half of the time: 5.4 is exceeded in 1% of files.
constexpr double least_gain = 5.4;
/// A weak score with a bent link is also fitted well by a sharp threshold and a large eps, which would call a
/// quarter of the labels of many real tables wrong. So the more labels are accused, the more gain is needed:
/// this much for each unit of eps. And where most labels would be random, the model is what fails, not the
/// labels.
constexpr double gain_for_rate = 30;
constexpr double highest_credible_rate = 0.6;
/// The likelihood may have several peaks, so the search starts from a rare and from a common kind of error.
constexpr std::array starting_rates{0.01, 0.2};
constexpr double highest_rate = 0.9;
constexpr int most_steps = 100;
constexpr int most_halvings = 30;
constexpr double settled_gain = 1e-9;
constexpr double least_probability = 1e-300;

/// a, b and eps
using Calibration = Eigen::Vector3d;

class NoisyLabels {
 public:
  NoisyLabels(const Vector& scores, const Vector& labels)
      : z_(scores.array() - scores.mean()), y_(labels), shares_((1 + y_ * y_.mean()) / 2) {}

  /// No use of the scores, and no wrong labels.
  [[nodiscard]] Calibration constant() const { return {0, std::atanh(y_.mean()) * 2, 0}; }

  [[nodiscard]] double log_likelihood(const Calibration& at) const {
    return probabilities(at, clean(at)).log().sum();
  }

  [[nodiscard]] Vector chances(const Calibration& at) const {
    const Eigen::ArrayXd own = clean(at);
    return at[2] * shares_ * (1 - own) / probabilities(at, own);
  }

  /// Climbs in the first `free` of the three numbers, by Fisher scoring with halved steps.
  [[nodiscard]] Calibration climb(Calibration at, Index free) const {
    double height = log_likelihood(at);
    for (int count = 0; count < most_steps; ++count) {
      Calibration step = scoring_step(at, free);
      const double before = height;
      for (int halving = 0; halving < most_halvings && height == before; ++halving, step /= 2) {
        Calibration next = at + step;
        next[0] = std::max(next[0], 0.0);
        // eps may fall by a factor of ten in a step, so that it never sticks at 0.
        next[2] = std::clamp(next[2], at[2] / 10, highest_rate);
        if (const double found = log_likelihood(next); found > height)
          std::tie(at, height) = std::pair(next, found);
      }
      if (height - before < settled_gain * static_cast<double>(y_.size())) break;
    }
    return at;
  }

 private:
  [[nodiscard]] Eigen::ArrayXd clean(const Calibration& at) const {
    return (1 + (-y_ * (at[0] * z_ + at[1])).exp()).inverse();
  }
  [[nodiscard]] Eigen::ArrayXd probabilities(const Calibration& at, const Eigen::ArrayXd& own) const {
    return ((1 - at[2]) * own + at[2] * shares_).max(least_probability);
  }

  [[nodiscard]] Calibration scoring_step(const Calibration& at, Index free) const {
    constexpr double least_variance = 1e-12;
    const Eigen::ArrayXd own = clean(at);
    const Eigen::ArrayXd p = probabilities(at, own);
    Eigen::MatrixXd slopes(y_.size(), 3);  // of P(y | z)
    slopes.col(1) = (1 - at[2]) * own * (1 - own) * y_;
    slopes.col(0) = slopes.col(1).array() * z_;
    slopes.col(2) = shares_ - own;
    const auto used = slopes.leftCols(free);
    const Matrix information =
        used.transpose() * (p * (1 - p)).max(least_variance).inverse().matrix().asDiagonal() * used;
    // Scaled to a unit diagonal, the system does not depend on the size of the scores.
    const Vector units = information.diagonal().cwiseSqrt().cwiseInverse();
    const Vector gradient = used.transpose() * p.inverse().matrix();
    Calibration step = Calibration::Zero();
    if (const auto found =
            solve_system(units.asDiagonal() * information * units.asDiagonal(), units.cwiseProduct(gradient)))
      step.head(free) = found->cwiseProduct(units);
    return step.allFinite() ? step : Calibration::Zero();
  }

  Eigen::ArrayXd z_;
  Eigen::ArrayXd y_;
  Eigen::ArrayXd shares_;
};

}  // namespace

Vector doubt_classes(const Vector& scores, const Vector& labels) {
  std::vector<Index> rows = index_range(scores.size());
  std::erase_if(rows, [&](Index i) { return !std::isfinite(scores[i]); });
  Vector chances = Vector::Constant(scores.size(), undefined);
  chances(rows).setZero();
  const Vector z = scores(rows);
  const Vector y = labels(rows);
  if (rows.empty() || y.minCoeff() == y.maxCoeff()) return chances;

  const NoisyLabels model(z, y);
  const Calibration clean = model.climb(model.constant(), 2);
  double best = model.log_likelihood(clean) + least_gain / 2;
  for (const double rate : starting_rates) {
    // A confident mistake flattens the clean calibration, so the search starts from the scores as they are too.
    const Calibration as_given(1, z.mean(), rate);
    const Calibration calibrated(clean[0], clean[1], rate);
    const bool flattened = model.log_likelihood(as_given) > model.log_likelihood(calibrated);
    const Calibration noisy = model.climb(flattened ? as_given : calibrated, 3);
    const double height = model.log_likelihood(noisy) - gain_for_rate / 2 * noisy[2];
    if (height > best && noisy[2] <= highest_credible_rate) {
      best = height;
      chances(rows) = model.chances(noisy);
    }
  }
  return chances;
}

}  // namespace ermine
