#include "support/fixtures.hpp"
#include <ermine/loo/ridge_spectrum.hpp>
#include <ermine/loo/tune.hpp>

namespace ermine::testing {

TEST_CASE("ridge regression's path from one spectrum matches a refit of every row") {
  const LossAsMetric own_loss;
  for (const auto& [n, d] : {std::pair{40, 7}, {30, 30}, {25, 70}}) {
    for (const bool intercept : {false, true}) {
      const ProblemShape shape{"square", "{name: ridge, lambda: 1}", n, d, intercept};
      INFO(shape.text());
      const Problem problem = random_problem(shape);
      const RidgeSpectrum spectrum = RidgeSpectrum::of(problem).value();
      CHECK((spectrum.resolves(2e-7) && !spectrum.resolves(1e-9)));
      const TunePath path = tune(problem, own_loss, {.factors = {3, 0.1, 1e-4, 2e-7, 1e-9}});
      for (const TunePath::Point& point : path.points) {
        Problem scaled = problem;
        scaled.penalty = problem.penalty->scaled(point.factor);
        double score = 0;
        for (Index i = 0; i < n; ++i) {
          const Vector w = fit(scaled.without({i}), to_rounding).w;
          score += square(problem.x().row(i).dot(w) - problem.y[i]) / (2 * n);
        }
        CHECK(std::abs(point.score / score - 1) < 1e-6);
        CHECK(std::abs(point.df - delete_each(scaled, LooMethod::refit).info.leverage.sum()) < 1e-6);
      }
    }
  }
}

TEST_CASE("a large column of noise does not end the path before the small ones count") {
  for (const char* loss : {"square", "huber"}) {
    Problem problem = random_problem({loss, "ridge", 200, 8, false});
    const TunePath even = tune(problem, LossAsMetric(), {});
    Matrix x = problem.x();
    x.col(7) *= 1e5;
    problem.features = std::make_shared<Features>(std::move(x), false);
    const TunePath uneven = tune(problem, LossAsMetric(), {});
    CHECK(uneven.points[uneven.best].score < 1.02 * even.points[even.best].score);
  }
}

}  // namespace ermine::testing
