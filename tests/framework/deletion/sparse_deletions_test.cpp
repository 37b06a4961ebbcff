#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>
#include <ermine/infer/response.hpp>
#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/solve/compressed.hpp>

namespace ermine::testing {
namespace {

std::vector<std::string> sparse_penalties(double strength) {
  return {fmt::format("{{name: lasso, lambda: {}}}", strength),
          fmt::format("{{name: elastic_net, l1: {}, l2: 0.02}}", strength),
          fmt::format("{{name: group_lasso, lambda: {}, size: 3}}", strength),
          fmt::format("{{name: slope, lambda: {}}}", 1.5 * strength)};
}

/// Hides all that a penalty need not give.
struct ValueAndProx : Penalty {
  ValueAndProx(std::shared_ptr<const Penalty> whole, bool split) : whole(std::move(whole)), split(split) {}
  [[nodiscard]] double value(In w) const override { return whole->value(w); }
  void prox(In w, double step, Out result) const override { whole->prox(w, step, result); }
  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override { return whole->scaled(factor); }
  [[nodiscard]] bool separable() const override { return split; }
  std::shared_ptr<const Penalty> whole;
  bool split;
};

/// The slow twin: plain proximal gradient steps, with momentum, until w stands still.
Vector plain_proximal(const Problem& problem, Vector w) {
  const auto gradient_at = [&](const Vector& point) -> Vector {
    return problem.x().transpose() * problem.slopes(problem.x() * point) / problem.weights.sum();
  };
  const Vector curvatures = problem.curvatures(problem.x() * w).cwiseMax(problem.weights);
  Vector top = Vector::Ones(w.size());
  for (int k = 0; k < 30; ++k)
    top = problem.x().transpose() * curvatures.cwiseProduct(problem.x() * top.normalized());
  const double step = problem.weights.sum() / (2 * top.norm());
  Vector ahead = w;
  for (double count = 0, total = 0; total < 400000; ++count, ++total) {
    const Vector next = apply_prox(problem, ahead - step * gradient_at(ahead), step);
    if ((next - ahead).norm() < 1e-15 * (1e-3 + w.norm())) return next;
    if ((ahead - next).dot(next - w) > 0) count = 0;
    ahead = next + count / (count + 3) * (next - w);
    w = next;
  }
  return w;
}

Vector own_refit(const Problem& problem, const Vector& /*start*/) { return fit(problem, to_rounding).w; }

void check_deletions(const Problem& problem, Index count, const Refit& refit) {
  const AllDeletions found = delete_each(problem, LooMethod::exact);
  CHECK(std::count(found.info.status.begin(), found.info.status.end(), "ok") == problem.rows());
  CHECK(deletion_errors(problem, found, telling_rows(found, count), refit).maxCoeff<Eigen::PropagateNaN>() <
        1e-6);
}

}  // namespace

TEST_CASE("sparse fits and their deletions match plain proximal steps") {
  for (const std::string& loss : loss_names()) {
    for (const std::string& penalty : sparse_penalties(0.05)) {
      for (const bool wide : {false, true}) {
        const ProblemShape shape{
            loss, penalty, wide ? 40 : 70, wide ? 90 : 20, loss != "one_sided_logistic" && wide, !wide};
        INFO(shape.text());
        const Problem problem = random_problem(shape);
        const Fit fitted = fit(problem);
        const Vector twin = plain_proximal(problem, fitted.w + Vector::Constant(problem.columns(), 0.01));
        CHECK((fitted.w - twin).norm() < 1e-5);
        CHECK(((fitted.w.array() == 0) == (twin.array() == 0)).all());
        check_deletions(problem, 8, plain_proximal);
      }
    }
  }
}

TEST_CASE("deletions are followed across the active set without refits") {
  for (const char* loss : {"huber", "logistic", "square"}) {
    const Problem problem = random_problem({loss, "{name: elastic_net, l1: 0.02, l2: 0.05}", 300, 450, true});
    const AllDeletions found = delete_each(problem, LooMethod::exact);
    CHECK(found.info.refitted <= 3);
    CHECK(((found.changes.rowwise() + found.w.transpose()).array() != 0).rowwise().count().maxCoeff() >
          (found.w.array() != 0).count());
    check_deletions(problem, 6, plain_proximal);
  }
}

TEST_CASE("deletions under any other penalty are solved in blocks, without refits") {
  for (const char* loss : {"huber", "logistic", "square"}) {
    for (const char* penalty : {"{name: group_lasso, lambda: 0.03, size: 3}", "{name: slope, lambda: 0.08}"}) {
      for (const auto& [n, d] : {std::pair{1100, 12}, {120, 150}}) {
        const ProblemShape shape{loss, penalty, n, d, true, n > d};
        INFO(shape.text());
        const Problem problem = random_problem(shape);
        const AllDeletions found = delete_each(problem, LooMethod::exact);
        CHECK(found.info.refitted <= n / 20);
        check_honest(problem, found, 6, plain_proximal);
      }
    }
  }
}

TEST_CASE("a deletion that runs away under a loss of bounded slope is not taken for solved") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    for (const char* penalty : {"{name: group_lasso, lambda: 0.1}", "{name: slope, lambda: 0.1}"}) {
      const Problem problem = rescaled(random_problem({"huber", penalty, 60, 12, true, false, seed}), 100, 1);
      check_honest(problem, delete_each(problem, LooMethod::exact), 60, own_refit);
    }
  }
}

TEST_CASE("equal columns make the fit not unique, though the prox's Jacobian is numerical") {
  for (const Index n : {60, 1500}) {
    Problem problem = random_problem({"square", "{name: lasso, lambda: 0.05}", n, 6, true});
    Matrix x = problem.x();
    x.col(5) = x.col(0);
    problem.features = std::make_shared<Features>(std::move(x), true);
    problem.penalty = std::make_shared<ValueAndProx>(problem.penalty, true);
    CHECK_FALSE(fit(problem).unique);
  }
}

TEST_CASE("a ridge term does not settle an intercept on which the loss is flat") {
  for (const char* penalty : {"ridge", "elastic_net"})
    CHECK_FALSE(fit(rescaled(random_problem({"huber", penalty, 200, 5, true}), 1e7, 1)).unique);
}

TEST_CASE("first steps that overflow the Poisson loss are taken back") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Problem problem =
        random_problem({"poisson", "{name: slope, lambda: 10}", 40, seed % 2 == 0 ? 5 : 60, true, false, seed});
    problem.y *= seed % 4 < 2 ? 100 : 1000;
    CHECK(fit(problem).optimality < default_tolerance);
  }
}

TEST_CASE("a penalty that is weaker than the tolerance still decides a wide fit") {
  for (const std::string& penalty : sparse_penalties(1e-8)) {
    INFO(penalty);
    const Problem problem = random_problem({"square", penalty, 20, 40, true});
    const Vector exact = fit(problem, to_rounding).w;
    CHECK((fit(problem).w - exact).norm() < 1e-3 * exact.norm());
  }
}

TEST_CASE("a penalty's value and prox are enough") {
  for (const std::string& penalty : sparse_penalties(0.1)) {
    for (const bool split : {false, true}) {
      const Problem known = random_problem({"huber", penalty, 30, 120, true});
      if (split && !known.penalty->separable()) continue;
      INFO(penalty);
      Problem bare = known;
      bare.penalty = std::make_shared<ValueAndProx>(known.penalty, split);
      const AllDeletions found = delete_each(bare, LooMethod::exact);
      const AllDeletions twin = delete_each(known, LooMethod::exact);
      CHECK((found.changes - twin.changes).norm() < 1e-6 * twin.changes.norm());
      CHECK((found.info.leverage - twin.info.leverage).norm() < 1e-6);
    }
  }
}

TEST_CASE("a tall quadratic problem, compressed, has the same minimum") {
  for (const std::string& penalty : sparse_penalties(0.02)) {
    INFO(penalty);
    const Problem problem = random_problem({"square", penalty, 1500, 12, true, true, 3, 0.3, 0.9});
    REQUIRE(passes_to_compress(problem));
    const Problem small = compressed(problem).value();
    const Vector twin = plain_proximal(problem, Vector::Zero(problem.columns()));
    CHECK((plain_proximal(small, Vector::Zero(problem.columns())) - twin).norm() < 1e-9);
    CHECK((fit(problem).w - twin).norm() < 1e-6);
  }
}

TEST_CASE("the trace matches finite differences") {
  std::vector<std::string> penalties = sparse_penalties(0.05);
  penalties.emplace_back("ridge");
  for (const char* loss : {"huber", "logistic"}) {
    for (const std::string& penalty : penalties) {
      INFO(std::string(loss), ", ", penalty);
      const Problem problem = random_problem({loss, penalty, 40, loss[0] == 'h' ? 15 : 60, true});
      const Fit fitted = fit(problem, to_rounding);
      const Response twin(problem, fitted, TraceMethod::finite_differences);
      for (const TraceMethod method : {TraceMethod::closed_form, TraceMethod::jacobian}) {
        const Response response(problem, fitted, method);
        CHECK(std::abs(response.trace() / twin.trace() - 1) < 1e-6);
        CHECK((response.form_of_features(problem) - twin.form(problem.x())).norm() <
              1e-6 * twin.form(problem.x()).norm());
      }
    }
  }
}

TEST_CASE("sparse deletions match refits on riboflavin" * needs_real_data({"data/riboflavin.csv.gz"})) {
  const std::string path = real_data("data/riboflavin.csv.gz");
  const Dataset data = make<Design>(fmt::format("{{name: file, path: '{}', target: y}}", path))->draw({});
  for (const char* loss : {"square", "{name: huber, delta: 0.3}"}) {
    for (const std::string& penalty : sparse_penalties(0.04)) {
      const Problem problem = ridge_problem(data, loss, penalty);
      INFO(std::string(loss), ", ", penalty);
      if (full_size() || problem.penalty->elastic()) check_deletions(problem, 4, own_refit);
    }
  }
}

TEST_CASE("sparse deletions are right or carry a status on random problems") {
  Random random(11, "campaign");
  for (std::uint64_t seed = 0; seed < (full_size() ? 1500 : 80); ++seed) {
    const std::string& loss = loss_names()[random.below(7)];
    const ProblemShape shape{loss,
                             sparse_penalties(std::pow(10, -0.5 - 2 * random.uniform()))[random.below(5) % 4],
                             12 + random.below(60),
                             1 + random.below(50),
                             random.below(2) == 0 && loss != "one_sided_logistic",
                             random.below(2) == 0,
                             seed,
                             random.below(2) == 0 ? 0 : 0.7 * random.uniform(),
                             random.below(2) == 0 ? 0 : 0.9 * random.uniform()};
    INFO(shape.text());
    const Problem problem = rescaled(random_problem(shape), seed % 3 == 1 ? 100 : 1, seed % 5 == 2 ? 30 : 1);
    const Outcome outcome = solve(problem, {}, to_rounding).outcome;
    CHECK(outcome != Outcome::stalled);
    if (outcome != Outcome::converged) continue;
    check_honest(problem, delete_each(problem, seed % 4 == 0 ? LooMethod::one_step : LooMethod::exact), 8,
                 own_refit);
  }
}

// Behind its value and prox, an elastic penalty has a twin in its own solver, which no scale troubles.
TEST_CASE("columns up to a million times apart give right deletions on random problems") {
  Random random(12, "campaign");
  for (std::uint64_t seed = 0; seed < (full_size() ? 600 : 40); ++seed) {
    const std::string& loss = loss_names()[random.below(7)];
    const ProblemShape shape{loss,
                             sparse_penalties(std::pow(10, -0.5 - 2 * random.uniform()))[seed % 4],
                             12 + random.below(50),
                             2 + random.below(30),
                             random.below(2) == 0 && loss != "one_sided_logistic",
                             random.below(2) == 0,
                             seed};
    INFO(shape.text());
    Problem known = random_problem(shape);
    Matrix x = known.x();
    for (Index j = 0; j < shape.d; ++j) x.col(j) *= std::pow(10, 6 * random.uniform() - 1.5);
    known.features = std::make_shared<Features>(std::move(x), known.intercept());
    Problem bare = known;
    if (known.penalty->elastic()) bare.penalty = std::make_shared<ValueAndProx>(known.penalty, true);
    const Outcome outcome = solve(bare, {}, to_rounding).outcome;
    CHECK(outcome != Outcome::stalled);
    if (outcome == Outcome::converged) check_honest(known, delete_each(bare, LooMethod::exact), 8, own_refit);
  }
}

}  // namespace ermine::testing
