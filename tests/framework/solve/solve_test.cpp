#include "support/fixtures.hpp"
#include <ermine/numerics/factor.hpp>

namespace ermine::testing {

TEST_CASE("fits match plain Newton steps, by either solver") {
  for (const std::string& loss : loss_names()) {
    for (const auto& [n, d] : {std::pair{60, 8}, {500, 250}, {200, 420}}) {
      for (const char* penalty : {"{name: ridge, lambda: 0.2}", "{name: ridge, lambda: 1e-4}"}) {
        const ProblemShape shape{loss, penalty, n, d, loss != "one_sided_logistic", true};
        INFO(shape.text());
        const Problem problem = random_problem(shape);
        const Fit fitted = fit(problem);
        CHECK(fitted.optimality <= 1e-8);
        CHECK((fitted.w - plain_newton(problem, fitted.w)).norm() <= 1e-8 / problem.penalty->elastic()->l2);
      }
    }
  }
}

TEST_CASE("the one-pass gradient equals two plain products") {
  for (const auto& [n, d] : {std::pair{7, 3}, {1001, 61}, {1203, 1701}}) {
    const Problem problem = random_problem({"logistic", "none", n, d, true, true}).without({2});
    const Vector w = Vector::LinSpaced(d + 1, -0.1, 0.1);
    const Vector plain = problem.x().transpose() * problem.slopes(problem.x() * w) / problem.weights.sum();
    CHECK((loss_gradient(problem, w).gradient - plain).norm() < 1e-13);
  }
}

TEST_CASE("coarse gradients err only in their difference from the exact one") {
  const Problem problem = random_problem({"logistic", "none", 301, 77, true, true}).without({2});
  const Vector w = Vector::LinSpaced(78, -0.1, 0.1);
  const LossGradient exact = loss_gradient(problem, w);
  const NearbyGradients nearby(problem, w, exact);
  for (const double length : {1.0, 1e-3, 1e-6}) {
    const Vector moved = w + length * w.reverse();
    const Vector twin = loss_gradient(problem, moved).gradient;
    CHECK((nearby.at(moved).gradient - twin).norm() < 1e-4 * (twin - exact.gradient).norm());
  }
}

TEST_CASE("fits that are large enough for coarse gradients still end exact") {
  for (const char* loss : {"square", "logistic", "huber"}) {
    for (const auto& [n, d] : {std::pair{5000, 300}, {500, 3000}}) {
      const ProblemShape shape{loss, "{name: ridge, lambda: 0.05}", n, d, true, n > d};
      INFO(shape.text());
      const Problem problem = random_problem(shape);
      REQUIRE(NearbyGradients::suit(problem));
      const Vector w = fit(problem, to_rounding).w;
      const Vector plain = problem.x().transpose() * problem.slopes(problem.x() * w) / problem.weights.sum();
      CHECK((plain + problem.on_penalised(0.05).cwiseProduct(w)).norm() < 1e-12);
    }
  }
}

TEST_CASE("a wide fit with one huge column can be polished") {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Problem problem =
        random_problem({"logistic", "{name: ridge, lambda: 0.1}", 25, 40, true, false, seed});
    CHECK(fit(rescaled(problem, 1, 1e5), to_rounding).optimality < 1e-9);
  }
}

TEST_CASE("Huber converges when nearly every residual is past its kink") {
  for (const char* penalty : {"none", "{name: ridge, lambda: 1e-9}"}) {
    Problem problem = random_problem({"huber", penalty, 301, 12, true});
    problem.y *= 1e5;
    CHECK(fit(problem).optimality <= 1e-8);
  }
}

TEST_CASE("a direction to infinity is told from a weak penalty") {
  for (const char* loss : {"logistic", "squared_hinge"}) {
    CHECK(solve(random_problem({loss, "none", 20, 15, true}), {}, 1e-8).outcome == Outcome::separable);
    CHECK(solve(random_problem({loss, "{name: ridge, lambda: 1e-10}", 20, 15, true}), {}, 1e-8).outcome ==
          Outcome::converged);
  }
  Problem counts = random_problem({"poisson", "none", 50, 2, true});
  Matrix x = counts.x();
  x.col(0) = (counts.y.array() == 0 && x.col(1).array() > 0).cast<double>();
  counts.features = std::make_shared<Features>(x, true);
  CHECK(solve(counts, {}, 1e-8).outcome == Outcome::separable);
}

TEST_CASE("a factor keeps its digits where Cholesky would not") {
  Matrix x(40, 9);
  for (Index j = 0; j < 9; ++j) x.col(j) = Vector::LinSpaced(40, 1, 2).array().pow(static_cast<double>(j));
  Matrix whitened = x;
  Factor::of(x, Vector::Ones(40), Vector::Zero(9)).value().whiten(whitened);
  CHECK((whitened.transpose() * whitened - Matrix::Identity(9, 9)).norm() < 1e-6);
  x.col(8) = x.col(1) - x.col(0);
  CHECK_FALSE(Factor::of(x, Vector::Ones(40), Vector::Zero(9)));
  CHECK(redundant_columns(x, Vector::Ones(40), {0, 1, 2, 3, 4, 5, 6, 7, 8}) == std::vector<Index>{8});
}

}  // namespace ermine::testing
