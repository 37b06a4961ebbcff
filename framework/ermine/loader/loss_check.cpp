#include <algorithm>

#include <fmt/format.h>

#include <ermine/loader/plugin_check.hpp>

namespace ermine {
namespace {

/// The tolerances are far above what a correct loss shows, given how each quantity is measured, and far below a
/// mistake in a formula. A false alarm would refuse a good plugin, so they lean to the loose side.
constexpr double slope_tolerance = 1e-5;
constexpr double curvature_tolerance = 1e-4;  ///< looser, as the curvature may itself be a difference
/// A numerical curvature is blurred over less than this distance.
constexpr double blur_width = 1e-4;

/// The loss along one label, on an irregular grid of predictions.
class LossProbe {
 public:
  LossProbe(const Loss& loss, double y, Verdict& verdict)
      : loss_(loss), y_(y), verdict_(verdict), kinks_(loss.kinks(y)) {
    // The grid is dense near 0, and reaches about 11 on each side. Its offset keeps it off round numbers, where
    // kinks lie.
    constexpr int points_per_side = 400;
    constexpr double points_per_unit = 130.0;
    constexpr double offset = 0.00137;
    for (int k = -points_per_side; k <= points_per_side; ++k)
      z_.push_back(std::sinh(k / points_per_unit + offset));
    labels_.assign(z_.size(), y);
    slopes_ = call("slope", &Loss::slope, z_);
    curvatures_ = call("curvature", &Loss::curvature, z_);
    verdict_.filled(
        "response", z_.size(), [&](Out result) { loss.response(z_, result); },
        [&](std::size_t k) { return at(k); });
  }

  /// A jump at a declared kink stays as the two points close in on it.
  void continuity() {
    for (const double kink : kinks_) {
      constexpr double relative_distance = 1e-12;  // just clear of the kink's own rounding
      const double near = relative_distance * (1 + std::abs(kink));
      constexpr int wider = 100;  // a continuous slope rises about this many times more over the outer pair
      const std::vector<double> slopes =
          call("slope", &Loss::slope, {kink - wider * near, kink - near, kink + near, kink + wider * near});
      const bool stays = slopes[2] - slopes[1] > (slopes[3] - slopes[0]) / 2;
      constexpr double harmless_jump = 1e-8;
      verdict_.expect("it is differentiable", !stays || nearly(slopes[2], slopes[1], harmless_jump), [&] {
        return fmt::format("at z = {:.5g}, y = {}, slope jumps from {:.7g} to {:.7g}; round that corner off",
                           kink, y_, slopes[1], slopes[2]);
      });
    }
  }

  void derivatives() {
    const std::vector<double> slopes = measured_rates("value", &Loss::value, slopes_);
    const std::vector<double> curvatures = measured_rates("slope", &Loss::slope, curvatures_);
    for (std::size_t k = 0; k < z_.size(); ++k) {
      constexpr double slope_rounding = 1e-12;  // relative; a smaller fall is no lack of convexity
      verdict_.expect(
          "it is convex", k == 0 || slopes_[k] >= slopes_[k - 1] - slope_rounding * std::abs(slopes_[k]), [&] {
            return fmt::format("{}, slope falls from {:.7g} to {:.7g}", at(k), slopes_[k - 1], slopes_[k]);
          });
      verdict_.expect("slope is the derivative of value", nearly(slopes_[k], slopes[k], slope_tolerance), [&] {
        return fmt::format("{}, slope is {:.7g} and value changes at the rate {:.7g}", at(k), slopes_[k],
                           slopes[k]);
      });
      verdict_.expect("curvature is the derivative of slope",
                      nearly(curvatures_[k], curvatures[k], curvature_tolerance) ||
                          kink_within(z_[k] - blur_width, z_[k] + blur_width),
                      [&] {
                        return fmt::format("{}, curvature is {:.7g} and slope changes at the rate {:.7g}",
                                           at(k), curvatures_[k], curvatures[k]);
                      });
    }
  }

  void prox(double tolerance) {
    // A short, a usual and a long step.
    for (const double step : {0.01, 1.0, 50.0}) {
      const auto r = verdict_.filled(
          "prox", z_.size(), [&](Out result) { loss_.prox(z_, labels_, step, result); },
          [&](std::size_t k) { return at(k); });
      const std::vector<double> slopes = call("slope", &Loss::slope, r);
      for (std::size_t k = 0; k < z_.size(); ++k) {
        verdict_.expect("prox is optimal", nearly(r[k] + step * slopes[k], z_[k], tolerance), [&] {
          return fmt::format("{} and step {}, r + step slope(r) is {:.9g}, and should be z", at(k), step,
                             r[k] + step * slopes[k]);
        });
      }
    }
  }

  void piecewise_quadratic() {
    const bool declared = loss_.traits().piecewise_quadratic;
    for (std::size_t k = 1; k < z_.size(); ++k) {
      if (kink_within(z_[k - 1], z_[k])) continue;
      constexpr double constant_tolerance = 1e-6;  // between kinks, only rounding may change the curvature
      verdict_.expect("the trait piecewise_quadratic is not misdeclared",
                      !declared || nearly(curvatures_[k], curvatures_[k - 1], constant_tolerance),
                      [&] { return at(k) + ", curvature changes with no declared kink"; });
    }
  }

  /// What the solvers can do without.
  void hints() {
    const LossTraits traits = loss_.traits();
    const double largest = *std::max_element(curvatures_.begin(), curvatures_.end());
    for (std::size_t k = 1; k < z_.size(); ++k) {
      if (kink_within(z_[k - 1], z_[k])) continue;
      // A fraction of the largest curvature: only such a change is searched for a jump.
      constexpr double suspect_change = 0.2;
      verdict_.expect("its kinks are declared",
                      std::abs(curvatures_[k] - curvatures_[k - 1]) < suspect_change * largest ||
                          !jumps(z_[k - 1], z_[k], largest),
                      [&] { return at(k) + ", curvature jumps, and kinks() does not say so"; });
    }
    constexpr int far_prediction = 500;  // far beyond the labels tried, yet its exponential is finite
    verdict_.expect("the trait decreasing is not misdeclared",
                    traits.labels != Labels::real ||
                        traits.decreasing == (call("slope", &Loss::slope, {far_prediction})[0] <= 0),
                    [&] {
                      return fmt::format("at y = {}, the loss {} as z grows", y_,
                                         traits.decreasing ? "rises" : "never rises");
                    });
  }

 private:
  /// The method's rate of change at each point. No one step suits a loss of any width, so any of several that
  /// confirms the claimed rate counts.
  std::vector<double> measured_rates(const char* name, void (Loss::*method)(In, In, Out) const,
                                     const std::vector<double>& claimed) {
    call(name, method, z_);
    std::vector<double> rates(z_.size(), infinity);
    for (const double step : {1e-6, 1e-8, 1e-4, 1e-2, 1.0, 1e2}) {
      const auto shifted = [&](double shift) {
        std::vector<double> moved = z_;
        for (double& z : moved) z += shift;
        std::vector<double> values(z_.size(), undefined);
        (loss_.*method)(moved, labels_, values);
        return values;
      };
      const std::vector<double> above = shifted(step);
      const std::vector<double> below = shifted(-step);
      for (std::size_t k = 0; k < z_.size(); ++k) {
        const double rate = (above[k] - below[k]) / (2 * step);
        if (std::isinf(rates[k]) || nearly(claimed[k], rate, slope_tolerance)) rates[k] = rate;
      }
    }
    return rates;
  }

  [[nodiscard]] std::string at(std::size_t k) const { return fmt::format("at z = {:.5g}, y = {}", z_[k], y_); }

  [[nodiscard]] bool kink_within(double low, double high) const {
    return std::any_of(kinks_.begin(), kinks_.end(), [&](double kink) { return kink >= low && kink <= high; });
  }

  /// Whether a change of curvature stays as the interval is halved down to the width of a numerical derivative.
  bool jumps(double low, double high, double largest) {
    std::vector<double> c;
    while (high - low > blur_width) {
      c = call("curvature", &Loss::curvature, {low, (low + high) / 2, high});
      if (std::abs(c[1] - c[0]) > std::abs(c[2] - c[1])) {
        high = (low + high) / 2;
      } else {
        low = (low + high) / 2;
      }
    }
    // A fraction of the largest curvature: a smooth one changes far less over this width.
    constexpr double least_jump = 0.1;
    return !c.empty() && std::abs(c[2] - c[0]) > least_jump * largest;
  }

  std::vector<double> call(const char* name, void (Loss::*method)(In, In, Out) const,
                           const std::vector<double>& z) {
    return verdict_.filled(
        name, z.size(), [&](Out result) { (loss_.*method)(z, In(labels_).first(z.size()), result); },
        [&](std::size_t k) { return fmt::format("at z = {:.5g}, y = {}", z[k], y_); });
  }

  const Loss& loss_;
  double y_;
  Verdict& verdict_;
  std::vector<double> kinks_;
  std::vector<double> z_;
  std::vector<double> labels_;
  std::vector<double> slopes_;
  std::vector<double> curvatures_;
};

std::vector<double> labels_to_try(Labels labels, Scrutiny scrutiny) {
  if (labels == Labels::binary) return {-1, 1};
  if (labels == Labels::count) return {0, 1, 7};
  // A loss may be meant only for positive labels, or for shares, and no trait says so.
  if (scrutiny == Scrutiny::before_use) return {0.3, 0.8};
  return {0, 1, -2.3};
}

}  // namespace

void check_loss(const Loss& loss, Verdict& verdict, Scrutiny scrutiny) {
  const bool thorough = scrutiny == Scrutiny::thorough;
  for (const double y : labels_to_try(loss.traits().labels, scrutiny)) {
    LossProbe probe(loss, y, verdict);
    probe.continuity();
    probe.piecewise_quadratic();
    probe.derivatives();
    // An author is told of small errors too. A run is refused only for those that could spoil its results.
    constexpr double thorough_prox_tolerance = 1e-8;
    constexpr double needed_prox_tolerance = 1e-6;
    probe.prox(thorough ? thorough_prox_tolerance : needed_prox_tolerance);
    if (thorough) probe.hints();
  }
}

}  // namespace ermine
