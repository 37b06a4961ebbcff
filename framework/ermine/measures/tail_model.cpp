#include <numbers>

#include <boost/math/special_functions/gamma.hpp>

#include <ermine/measures/tail_model.hpp>
#include <ermine/numerics/ranks.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

/// The chance that a sound file's largest error counts as a sign of wrong labels. It is below the 5% that
/// is promised, as real errors follow none of these laws exactly.
constexpr double false_alarm_rate = 0.03;

struct Choice {
  double value;
  double prior;
};
// The priors were chosen by simulation: they find one error of 8 standard deviations among 200 rows nearly
// always, and let t(3) noise pass. tests/campaigns has that check.

/// Degrees of freedom; the last stands for the normal law.
constexpr std::array<Choice, 7> tails{
    {{2, 0.02}, {3, 0.03}, {4, 0.03}, {6, 0.05}, {10, 0.07}, {20, 0.12}, {1000, 0.68}}};
/// Shares of wrong labels. A share below one row's is raised to that.
constexpr std::array<Choice, 5> error_rates{{{0, 0.4}, {1e-9, 0.3}, {0.01, 0.15}, {0.04, 0.09}, {0.15, 0.06}}};
/// The prior chances that both sides have the same tail and share of wrong labels, and the same tail alone.
constexpr double all_alike = 0.45;
constexpr double tails_alike = 0.45;
/// A wrong label's error follows Cauchy's law, this many times as wide as a sound one's.
constexpr double gross_width = 10;
/// Scales are tried at -3, ..., 3 standard errors about the one that the median gives.
constexpr int scale_steps = 3;
constexpr double log_median_error = 1.2;  // times 1 / sqrt(rows)
/// A side counts as at most so many rows. With more, the posterior would settle on one law of the list, and
/// trust it further into the tail than any real errors deserve.
constexpr Index most_rows = 1000;
/// Beside the largest error that normal noise would give: an error below the first share of it surprises no law
/// of the list, even at its least scale, and one above the second shows a long tail.
constexpr double least_surprise = 0.8;
constexpr double long_tail_factor = 1.25;
/// Chances are tabulated at this spacing of asinh(error), and interpolated.
constexpr double table_spacing = 0.01;

/// The law of an error's size.
struct SizeLaw {
  double dof;
  double scale;
  double error_rate;
  double gross_scale;
  double peak = 2 / (boost::math::tgamma_delta_ratio(dof / 2, 0.5) * std::sqrt(dof * std::numbers::pi) * scale);

  [[nodiscard]] Eigen::ArrayXd sound_density(const Eigen::ArrayXd& sizes) const {
    return (1 - error_rate) * peak * (-(dof + 1) / 2 * (1 + (sizes / scale).square() / dof).log()).exp();
  }
  [[nodiscard]] Eigen::ArrayXd gross_density(const Eigen::ArrayXd& sizes) const {
    return error_rate * 2 / (std::numbers::pi * gross_scale) / (1 + (sizes / gross_scale).square());
  }
};

/// The errors on one side of 0, with their likelihood under each law.
class Side {
 public:
  static constexpr Index scales = 2 * scale_steps + 1;

  Side(const Vector& errors, double sign, double least_scale) : rows_(index_range(errors.size())) {
    std::erase_if(rows_, [&](Index i) { return !(sign * errors[i] > 0); });
    sizes_ = errors(rows_).cwiseAbs();
    const Eigen::ArrayXd sample = sizes_(evenly_ranked(sizes_, most_rows));
    const auto count = static_cast<double>(std::max<Index>(1, sample.size()));
    const auto sound_median = [&](double rate) {
      return sample.size() > 0 ? sample[static_cast<Index>((1 - rate) * count / 2)] : 1;
    };
    const double one_row = 1 / static_cast<double>(errors.size());
    const double gross_scale =
        gross_width * std::max(least_scale, sound_median(0) / critical_value(0.5, tails.back().value));
    std::vector<double> logs;
    for (const Choice& tail : tails) {
      const double median = critical_value(0.5, tail.value);
      for (const Choice& share : error_rates) {
        const double rate = share.value > 0 ? std::max(share.value, one_row) : 0;
        for (int step = -scale_steps; step <= scale_steps; ++step) {
          const double scale =
              sound_median(rate) / median * std::exp(step * log_median_error / std::sqrt(count));
          const SizeLaw& law =
              laws_.emplace_back(SizeLaw{tail.value, std::max(scale, least_scale), rate, gross_scale});
          logs.push_back((law.sound_density(sample) + law.gross_density(sample)).log().sum());
        }
        priors_.push_back(tail.prior * share.prior);
      }
    }
    likelihoods_ = (as_vector(logs).array() - as_vector(logs).maxCoeff()).exp();
  }

  /// Sets the posterior. The other side counts for as much as it may be alike.
  void weigh(const Side& other) {
    constexpr Index shares = error_rates.size();
    const Vector theirs = other.likelihoods_.reshaped(scales, std::ssize(priors_)).colwise().sum();
    const Vector weighted = theirs.cwiseProduct(as_vector(priors_));
    Eigen::ArrayXd support = all_alike * theirs.array() + (1 - all_alike - tails_alike) * weighted.sum();
    for (Index k = 0; const Choice& tail : tails) {
      support.segment(k, shares) += tails_alike * weighted.segment(k, shares).sum() / tail.prior;
      k += shares;
    }
    posterior_.resize(likelihoods_.size());
    for (Index k = 0; k < posterior_.size(); ++k)
      posterior_[k] = likelihoods_[k] * priors_[k / scales] * support[k / scales];
    posterior_ /= posterior_.sum();
  }

  /// The expected number of sound errors as large as the largest, if both sides were like this one.
  [[nodiscard]] double expected_beyond_largest() const {
    if (rows_.empty()) return infinity;
    double tail = 0;
    for (Index k = 0; k < posterior_.size(); ++k)
      tail += posterior_[k] * two_sided_p(sizes_.maxCoeff() / laws_[k].scale, laws_[k].dof);
    return 2 * static_cast<double>(rows_.size()) * tail;
  }

  /// Each of this side's rows gets its chance, given that the file has some wrong labels.
  void enter_chances(Vector& chances) const {
    if (rows_.empty()) return;
    const Eigen::ArrayXd places = sizes_.array().asinh() / table_spacing;
    const auto last = static_cast<Index>(places.maxCoeff()) + 1;
    const Eigen::ArrayXd grid =
        (table_spacing * Eigen::ArrayXd::LinSpaced(last + 1, 0, static_cast<double>(last))).sinh();
    Eigen::ArrayXd sound = Eigen::ArrayXd::Zero(grid.size());
    Eigen::ArrayXd gross = sound;
    for (Index k = 0; k < posterior_.size(); ++k) {
      if (laws_[k].error_rate == 0) continue;
      sound += posterior_[k] * laws_[k].sound_density(grid);
      gross += posterior_[k] * laws_[k].gross_density(grid);
    }
    const Eigen::ArrayXd table = (sound > 0).select(gross / (sound + gross), 1);
    for (Index k = 0; k < places.size(); ++k) {
      const auto below = static_cast<Index>(places[k]);
      chances[rows_[k]] = std::lerp(table[below], table[below + 1], places[k] - static_cast<double>(below));
    }
  }

 private:
  std::vector<Index> rows_;
  Vector sizes_;
  std::vector<SizeLaw> laws_;   ///< by tail, then share of wrong labels, then scale
  std::vector<double> priors_;  ///< of each tail and share
  Vector likelihoods_;
  Vector posterior_;
};

/// The size that the largest of so many normal errors seldom exceeds.
double normal_limit(const Vector& errors) {
  return critical_value(1 - false_alarm_rate / static_cast<double>(errors.size()), tails.back().value);
}

}  // namespace

bool has_long_tail(const Vector& errors) {
  return errors.cwiseAbs().maxCoeff() > long_tail_factor * normal_limit(errors);
}

Vector doubt_errors(const Vector& errors, double least_scale) {
  Vector chances = Vector::Zero(errors.size());
  if (!(errors.cwiseAbs().maxCoeff() > least_surprise * normal_limit(errors))) return chances;
  Side above(errors, 1, least_scale);
  Side below(errors, -1, least_scale);
  above.weigh(below);
  below.weigh(above);
  if (std::min(above.expected_beyond_largest(), below.expected_beyond_largest()) >= false_alarm_rate)
    return chances;
  above.enter_chances(chances);
  below.enter_chances(chances);
  return chances;
}

}  // namespace ermine
