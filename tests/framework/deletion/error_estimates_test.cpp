#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>

namespace ermine::testing {
namespace {

/// A loss as an outside author may write it: with no curvature, and perhaps with its kinks undeclared.
struct ValueAndSlope : Loss {
  ValueAndSlope(std::shared_ptr<const Loss> whole, bool declares_kinks)
      : whole(std::move(whole)), declares_kinks(declares_kinks) {}

  void value(In z, In y, Out result) const override { whole->value(z, y, result); }
  void slope(In z, In y, Out result) const override { whole->slope(z, y, result); }
  [[nodiscard]] LossTraits traits() const override {
    LossTraits traits = whole->traits();
    traits.piecewise_quadratic = traits.piecewise_quadratic && declares_kinks;
    return traits;
  }
  [[nodiscard]] std::vector<double> kinks(double y) const override {
    return declares_kinks ? whole->kinks(y) : std::vector<double>();
  }

  std::shared_ptr<const Loss> whole;
  bool declares_kinks;
};

std::string ridge_of(double lambda) { return fmt::format("{{name: ridge, lambda: {}}}", lambda); }

Vector refit_from_start(const Problem& problem, const Vector& start) {
  return fit(problem, to_rounding, start).w;
}

/// Labels like prices in dollars, under a loss that is curved only within a dollar of each.
Problem prices(const std::string& penalty, std::uint64_t seed, Index n = 200) {
  Problem problem = random_problem({.loss = "{name: pseudo_huber, delta: 1}",
                                    .penalty = penalty,
                                    .n = n,
                                    .d = 4,
                                    .intercept = true,
                                    .seed = seed});
  problem.y = 3e5 + 5e4 * problem.y.array();
  return problem;
}

}  // namespace

TEST_CASE("estimates: the check of honesty sees each kind of fault") {
  const Problem problem =
      random_problem({.loss = "logistic", .penalty = "ridge", .n = 20, .d = 3, .intercept = true});
  const AllDeletions right = delete_each(problem, LooMethod::exact);
  const auto faults_after = [&](const std::function<void(AllDeletions&)>& spoil) {
    AllDeletions spoilt = right;
    spoil(spoilt);
    return dishonest_rows(problem, spoilt, 20).size();
  };
  CHECK(faults_after([](AllDeletions&) {}) == 0);
  CHECK(faults_after([](AllDeletions& all) { all.changes.row(3) *= 1.001; }) > 0);
  CHECK(faults_after([](AllDeletions& all) { all.changes(3, 0) = undefined; }) > 0);
  CHECK(faults_after([](AllDeletions& all) { all.inexactness[3] = undefined; }) > 0);
  for (const char* status : {"ok", "leverage 1", "the fit is not unique", "deletion leaves separable data"}) {
    CHECK(faults_after([&](AllDeletions& all) {
            all.changes.row(3).setConstant(undefined);
            all.inexactness[3] = undefined;
            all.info.status[3] = status;
          }) > 0);
  }
}

TEST_CASE("estimates: a loss that is nearly flat at the fit still gets exact deletions") {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Problem problem = prices(ridge_of(0.1), seed);
    const AllDeletions found = delete_each(problem, LooMethod::exact);
    CHECK(deletion_errors(problem, found, index_range(200)).maxCoeff<Eigen::PropagateNaN>() < 1e-6);
  }
}

TEST_CASE("estimates: one step on tall data is not believed where the loss is nearly flat") {
  if (!full_size()) return;
  Problem problem = prices(ridge_of(0.1), 1, 20001);
  problem.y /= 30;
  check_honest(problem, delete_each(problem, LooMethod::automatic), 24);
}

TEST_CASE("estimates: numerical curvature is exact for a row just beside a kink") {
  Problem problem =
      random_problem({.loss = "{name: huber, delta: 1}", .penalty = ridge_of(0.05), .n = 80, .d = 20});
  // A row in the linear zone can be moved up to the kink without changing the fit.
  const Vector z = fit(problem, to_rounding).z;
  Index outlier = 0;
  REQUIRE((problem.y - z).maxCoeff(&outlier) > 1);
  problem.y[outlier] = z[outlier] + 1 + 3e-6;
  Problem bare = problem;
  bare.loss = std::make_shared<ValueAndSlope>(problem.loss, true);
  CHECK((bare.curvatures(z) - problem.curvatures(z)).norm() < 1e-12);
  const AllDeletions found = delete_each(bare, LooMethod::exact);
  CHECK(deletion_errors(problem, found, index_range(80)).maxCoeff<Eigen::PropagateNaN>() < 1e-9);
}

TEST_CASE("estimates: they hold for nearly flat losses, large labels and numerical curvature") {
  const std::array losses{"{name: pseudo_huber, delta: 1}",
                          "{name: huber, delta: 1}",
                          "logistic",
                          "squared_hinge",
                          "{name: pseudo_huber, delta: 0.1}",
                          "poisson",
                          "square"};
  Random random(21, "campaign");
  for (std::uint64_t seed = 0; seed < (full_size() ? 2100 : 140); ++seed) {
    const double strength = std::pow(10, -4 * random.uniform());
    // Each with the decades of labels that it is meant for: beyond them, its fits may not converge.
    const std::array<std::pair<std::string, double>, 4> penalties{
        {{ridge_of(strength), 5},
         {ridge_of(strength), 5},
         {fmt::format("{{name: elastic_net, l1: {}, l2: {}}}", strength / 5, strength), 3},
         {fmt::format("{{name: group_lasso, lambda: {}, size: 2}}", std::sqrt(strength) / 3), 1}}};
    const auto& [penalty, decades] = penalties[random.below(4)];
    const ProblemShape shape{.loss = losses[seed % losses.size()],
                             .penalty = penalty,
                             .n = 20 + random.below(80),
                             .d = 1 + random.below(20),
                             .intercept = random.below(4) > 0,
                             .weighted = random.below(2) == 0,
                             .seed = seed};
    const double label_unit = std::pow(10, decades * random.uniform());
    const bool numerical = random.below(2) == 0;
    // Only declared kinks show that an intercept has stopped at the edge of a flat stretch.
    const bool declares_kinks = random.below(2) > 0 || shape.intercept;
    const LooMethod method = random.below(4) == 0 ? LooMethod::one_step : LooMethod::exact;
    INFO(shape.text(), ", unit ", label_unit, ", numerical ", numerical, ", declared ", declares_kinks,
         ", method ", static_cast<int>(method));
    Problem known = rescaled(random_problem(shape), label_unit, 1);
    if (known.loss->traits().labels == Labels::count) known.y *= std::round(std::sqrt(label_unit));
    if (known.loss->traits().labels == Labels::real && shape.intercept) known.y.array() += 5 * label_unit;
    Problem given = known;
    if (numerical) given.loss = std::make_shared<ValueAndSlope>(known.loss, declares_kinks);
    CHECK_NOTHROW(check_honest(known, delete_each(given, method), 10, refit_from_start));
  }
}

}  // namespace ermine::testing
