#include <numeric>

#include "support/fixtures.hpp"
#include <ermine/active/learner.hpp>
#include <ermine/deletion/additions.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/network.hpp>
#include <ermine/steps/run.hpp>

namespace ermine::testing {

TEST_CASE("updated fits equal fresh ones, and margin takes the nearest row") {
  for (const auto& [loss, rule] : {std::pair{"logistic", "margin"},
                                   {"squared_hinge", "error_reduction"},
                                   {"huber", "expected_dfbeta"},
                                   {"poisson", "loss_reduction"}}) {
    const Problem pool = random_problem({loss, "{name: ridge, lambda: 0.02}", 600, 40, true, true, 1, 0.5});
    const auto selector = make<Selector>(rule);
    Learner learner(pool, *selector, {}, 120, Random(1, "test"));
    learner.label({0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
    while (learner.fit().rows().size() < 120) {
      const Index row = learner.choose(1).at(0).row;
      Vector sizes = (pool.x() * learner.fit().w()).cwiseAbs();
      sizes(learner.fit().rows()).setConstant(infinity);
      CHECK(sizes[row] < infinity);
      if (selector->traits().needs_two_classes) CHECK(sizes[row] == sizes.minCoeff());
      learner.label({row});
      const Vector fresh = plain_newton(pool.only(learner.fit().rows()), Vector::Zero(41));
      CHECK((learner.fit().w() - fresh).norm() < 1e-6 * fresh.norm());
    }
  }
}

TEST_CASE("with few rows, the fit and its inverse Hessian in their span equal those in all features") {
  for (const bool intercept : {false, true}) {
    Problem pool =
        random_problem({"logistic", "{name: ridge, lambda: 0.02}", 100, 150, intercept, true, 1, 0.5, 0.6});
    Matrix x = pool.x();
    x.row(5) = x.row(4);  // neither a copy nor a near-copy may spoil the basis
    x.row(40) = x.row(39) + 1e-9 * x.row(99);
    if (intercept) x.col(150).setOnes();
    pool.features = std::make_shared<Features>(x, intercept);
    GrowingFit spanned(pool, 70);
    GrowingFit whole(pool, 150);
    for (Index count = 0, size = 45; count < 70; count += std::exchange(size, 5)) {
      for (GrowingFit* fit : {&spanned, &whole}) fit->add(index_range(size, count));
      const Vector fresh = plain_newton(pool.only(spanned.rows()), Vector::Zero(pool.columns()));
      CHECK((spanned.w() - fresh).norm() < 1e-6 * fresh.norm());
      const Matrix solved = whole.solve(x);
      CHECK((spanned.solve(x) - solved).norm() < 1e-7 * solved.norm());
    }
  }
}

TEST_CASE("the inverse Hessian keeps its digits beside a huge column") {
  const Problem pool =
      rescaled(random_problem({"square", "{name: ridge, lambda: 0.05}", 60, 50, true}), 1, 2e4);
  const Matrix x = pool.x();
  for (const Index capacity : {20, 60}) {
    GrowingFit growing(pool, capacity);
    growing.add(index_range(20));
    Matrix whitened = x;
    Factor::of(x.topRows(20), Vector::Ones(20), pool.on_penalised(0.05 * 20)).value().whiten(whitened);
    const Vector reaches = growing.solve(x).cwiseProduct(x).rowwise().sum();
    // The intercept's slight ridge in M moves them by less than this.
    CHECK((reaches.array() / whitened.rowwise().squaredNorm().array() - 1).abs().maxCoeff() < 1e-2);
  }
}

TEST_CASE("for regression, error_reduction is offered as many rows as loss_reduction") {
  const Problem pool = random_problem({"square", "{name: ridge, lambda: 0.05}", 1500, 10, true});
  const auto first_pick = [&](const char* rule) {
    const auto selector = make<Selector>(rule);
    Learner learner(pool, *selector, {}, 30, Random(1, "test"));
    learner.label(index_range(20));
    return learner.choose(1).at(0).row;
  };
  CHECK(first_pick("error_reduction") == first_pick("loss_reduction"));
}

TEST_CASE("the screen passes on the rows that are truly nearest") {
  const Problem pool = random_problem({"logistic", "ridge", 5000, 300, true, false, 2, 1, 0.5});
  const MarginScreen screen(pool.x());
  for (Index k = 0; k < 20; ++k) {
    const Vector w = pool.x().row(k) - pool.x().row(k + 20);
    const std::vector<Index> passed = screen.nearest(w, 25, std::vector<char>(5000));
    CHECK(passed.size() < 250);
    for (const Index i : least((pool.x() * w).cwiseAbs(), 25))
      CHECK(std::count(passed.begin(), passed.end(), i) == 1);
  }
}

TEST_CASE("additions match refits") {
  for (const std::string& loss : loss_names()) {
    for (const Index d : {8, 70}) {
      const Problem all = random_problem(
          {loss, "{name: ridge, lambda: 0.01}", 70, d, loss != "one_sided_logistic", false, 3, 0.4});
      std::vector<Index> rows(40);
      std::iota(rows.begin(), rows.end(), 0);
      const Problem first = all.only(rows);
      const Fit fitted = fit(first, to_rounding);
      const Matrix changes = additions(first, fitted, all.x().bottomRows(30), all.y.tail(30));
      const double typical = median(to_std(changes.rowwise().norm()));
      rows.push_back(0);
      for (rows.back() = 40; rows.back() < 70; ++rows.back()) {
        const Vector truth = plain_newton(all.only(rows), fitted.w) - fitted.w;
        INFO(loss, ", d ", d);
        CHECK((changes.row(rows.back() - 40).transpose() - truth).norm() <
              1e-6 * std::max(truth.norm(), typical));
      }
    }
  }
}

TEST_CASE("the network's gradient matches finite differences, and it learns") {
  Random random(1, "network");
  RowMatrix x(200, 3);
  std::vector<double> y;
  for (Index i = 0; i < 200; ++i) {
    random.fill_normal(x.row(i));
    y.push_back(x(i, 0) * x(i, 1) > 0 ? 1 : -1);
  }
  Network network(3, 12, 2, random);
  std::vector<double> gradient;
  std::vector<double> unused;
  network.loss(x, y, gradient);
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    network.parameters()[k] += 1e-7;
    const double above = network.loss(x, y, unused);
    network.parameters()[k] -= 2e-7;
    const double below = network.loss(x, y, unused);
    network.parameters()[k] += 1e-7;
    CHECK(std::abs((above - below) / 2e-7 - gradient[k]) < 1e-7);
  }
  network.train(x, y, 150, 32, random);
  CHECK(network.loss(x, y, unused) < 0.2);
}

}  // namespace ermine::testing
