#include <algorithm>

#include <fmt/format.h>

#include <ermine/loader/plugin_check.hpp>

namespace ermine {
namespace {

/// The loss along one label, on an irregular grid of predictions.
class LossProbe {
 public:
  LossProbe(const Loss& loss, double y, Verdict& verdict)
      : loss_(loss), y_(y), verdict_(verdict), kinks_(loss.kinks(y)) {
    for (int k = -400; k <= 400; ++k) z_.push_back(std::sinh(k / 130.0 + 0.00137));
    labels_.assign(z_.size(), y);
    slopes_ = call("slope", &Loss::slope, z_);
    curvatures_ = call("curvature", &Loss::curvature, z_);
    verdict_.filled(
        "response", z_.size(), [&](Out result) { loss.response(z_, result); },
        [&](std::size_t k) { return at(k); });
  }

  void derivatives() {
    constexpr double step = 1e-6;
    const auto differences = [&](const char* name, void (Loss::*method)(In, In, Out) const) {
      std::vector<double> moved = z_;
      for (double& z : moved) z += step;
      std::vector<double> result = call(name, method, moved);
      for (double& z : moved) z -= 2 * step;
      for (std::size_t k = 0; const double below : call(name, method, moved)) {
        result[k] = (result[k] - below) / (2 * step);
        ++k;
      }
      return result;
    };
    const std::vector<double> slopes = differences("value", &Loss::value);
    const std::vector<double> curvatures = differences("slope", &Loss::slope);
    for (std::size_t k = 0; k < z_.size(); ++k) {
      verdict_.expect("slope is the derivative of value", nearly(slopes_[k], slopes[k], 1e-5), [&] {
        return fmt::format("{}, slope is {:.7g} and value changes at the rate {:.7g}", at(k), slopes_[k],
                           slopes[k]);
      });
      verdict_.expect("curvature is the derivative of slope",
                      nearly(curvatures_[k], curvatures[k], 1e-4) || kink_within(z_[k] - 1e-4, z_[k] + 1e-4),
                      [&] {
                        return fmt::format("{}, curvature is {:.7g} and slope changes at the rate {:.7g}",
                                           at(k), curvatures_[k], curvatures[k]);
                      });
      verdict_.expect(
          "it is convex", k == 0 || slopes_[k] >= slopes_[k - 1] - 1e-12 * std::abs(slopes_[k]), [&] {
            return fmt::format("{}, slope falls from {:.7g} to {:.7g}", at(k), slopes_[k - 1], slopes_[k]);
          });
    }
  }

  void prox() {
    for (const double step : {0.01, 1.0, 50.0}) {
      const auto r = verdict_.filled(
          "prox", z_.size(), [&](Out result) { loss_.prox(z_, labels_, step, result); },
          [&](std::size_t k) { return at(k); });
      const std::vector<double> slopes = call("slope", &Loss::slope, r);
      for (std::size_t k = 0; k < z_.size(); ++k) {
        verdict_.expect("prox is optimal", nearly(r[k] + step * slopes[k], z_[k], 1e-8), [&] {
          return fmt::format("{} and step {}, r + step slope(r) is {:.9g}, and should be z", at(k), step,
                             r[k] + step * slopes[k]);
        });
      }
    }
  }

  void traits() {
    const LossTraits traits = loss_.traits();
    const double largest = *std::max_element(curvatures_.begin(), curvatures_.end());
    for (std::size_t k = 1; k < z_.size(); ++k) {
      if (kink_within(z_[k - 1], z_[k])) continue;
      verdict_.expect("the trait piecewise_quadratic is not misdeclared",
                      !traits.piecewise_quadratic || nearly(curvatures_[k], curvatures_[k - 1], 1e-6),
                      [&] { return at(k) + ", curvature changes with no declared kink"; });
      verdict_.expect(
          "its kinks are declared",
          std::abs(curvatures_[k] - curvatures_[k - 1]) < 0.2 * largest || !jumps(z_[k - 1], z_[k], largest),
          [&] { return at(k) + ", curvature jumps, and kinks() does not say so"; });
    }
    verdict_.expect(
        "the trait decreasing is not misdeclared",
        traits.labels != Labels::real || traits.decreasing == (call("slope", &Loss::slope, {500})[0] <= 0),
        [&] {
          return fmt::format("at y = {}, the loss {} as z grows", y_,
                             traits.decreasing ? "rises" : "never rises");
        });
  }

 private:
  [[nodiscard]] std::string at(std::size_t k) const { return fmt::format("at z = {:.5g}, y = {}", z_[k], y_); }

  [[nodiscard]] bool kink_within(double low, double high) const {
    return std::any_of(kinks_.begin(), kinks_.end(), [&](double kink) { return kink >= low && kink <= high; });
  }

  /// Whether a change of curvature stays as the interval is halved down to the width of a numerical derivative.
  bool jumps(double low, double high, double largest) {
    std::vector<double> c;
    for (; high - low > 1e-4;) {
      c = call("curvature", &Loss::curvature, {low, (low + high) / 2, high});
      (std::abs(c[1] - c[0]) > std::abs(c[2] - c[1]) ? high : low) = (low + high) / 2;
    }
    return !c.empty() && std::abs(c[2] - c[0]) > 0.1 * largest;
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

}  // namespace

void check_loss(const Loss& loss, Verdict& verdict) {
  const Labels labels = loss.traits().labels;
  for (const double y : labels == Labels::binary ? std::vector{-1.0, 1.0}
                                                 : std::vector{0.0, 1.0, labels == Labels::count ? 7 : -2.3}) {
    LossProbe probe(loss, y, verdict);
    probe.derivatives();
    probe.prox();
    probe.traits();
  }
}

}  // namespace ermine
