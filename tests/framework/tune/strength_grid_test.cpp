#include "support/fixtures.hpp"
#include <ermine/tune/strength_grid.hpp>
#include <ermine/tune/tune.hpp>

namespace ermine::testing {
namespace {

double soft_threshold(double value, double threshold) {
  return value - std::clamp(value, -threshold, threshold);
}

/// Gives a test penalty its strength.
template <class Derived>
struct WithStrength : Penalty {
  double strength = 1;

  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    auto copy = std::make_unique<Derived>();
    copy->strength = factor * strength;
    return copy;
  }
};

struct LassoWithTwoFree : WithStrength<LassoWithTwoFree> {
  [[nodiscard]] double value(In w) const override { return strength * as_vector(w.subspan(2)).lpNorm<1>(); }
  void prox(In w, double step, Out result) const override {
    for (std::size_t j = 0; j < w.size(); ++j) result[j] = soft_threshold(w[j], j < 2 ? 0 : step * strength);
  }
};

struct RidgeWithTwoFree : WithStrength<RidgeWithTwoFree> {
  [[nodiscard]] double value(In w) const override {
    return strength * as_vector(w.subspan(2)).squaredNorm() / 2;
  }
  void prox(In w, double step, Out result) const override {
    for (std::size_t j = 0; j < w.size(); ++j) result[j] = w[j] / (j < 2 ? 1 : 1 + step * strength);
  }
};

/// |w_0 - w_1| + |w_2 - w_3| + ...: a fused lasso whose prox has a formula.
struct FusedPairs : WithStrength<FusedPairs> {
  [[nodiscard]] double value(In w) const override {
    double sum = 0;
    for (std::size_t j = 0; j < w.size(); j += 2) sum += std::abs(w[j] - w[j + 1]);
    return strength * sum;
  }
  void prox(In w, double step, Out result) const override {
    for (std::size_t j = 0; j < w.size(); j += 2) {
      const double half_gap = soft_threshold((w[j] - w[j + 1]) / 2, step * strength);
      result[j] = (w[j] + w[j + 1]) / 2 + half_gap;
      result[j + 1] = (w[j] + w[j + 1]) / 2 - half_gap;
    }
  }
};

}  // namespace

TEST_CASE("tuning a penalty that leaves something free does as well as a wide, fine search") {
  TuneOptions wide_search;
  for (int k = 0; k <= 70; ++k) wide_search.factors.push_back(std::pow(10, 3 - k / 10.0));
  const std::vector<std::shared_ptr<const Penalty>> penalties{std::make_shared<LassoWithTwoFree>(),
                                                              std::make_shared<RidgeWithTwoFree>(),
                                                              std::make_shared<FusedPairs>()};
  for (std::size_t k = 0; k < penalties.size(); ++k) {
    for (const double free_signal : {0.0, 1e4}) {
      INFO("penalty ", k, ", signal in the free coefficients ", free_signal);
      Problem problem = random_problem(
          {.loss = "square", .penalty = "none", .n = 200, .d = 20, .intercept = true, .correlation = 0.3});
      problem.y += free_signal * (problem.x().col(0) + problem.x().col(1)) + problem.x().col(6);
      problem.penalty = penalties[k];
      const TunePath path = tune(problem, LossAsMetric(), {});
      const TunePath twin = tune(problem, LossAsMetric(), wide_search);
      CHECK(path.points[path.best].score < 1.02 * twin.points[twin.best].score);
      CHECK(path.points[0].score > 1.1 * twin.points[twin.best].score);
      CHECK(path.points[0].factor < 1e3);
    }
  }
}

}  // namespace ermine::testing
