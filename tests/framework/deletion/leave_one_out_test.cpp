#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>
#include <ermine/measures/row_measures.hpp>

namespace ermine::testing {
namespace {

std::string ridge(double lambda) { return fmt::format("{{name: ridge, lambda: {}}}", lambda); }

void check_exact(const Problem& problem, Index rows) {
  const AllDeletions found = delete_each(problem, LooMethod::exact);
  CHECK(std::count(found.info.status.begin(), found.info.status.end(), "ok") == problem.rows());
  CHECK(deletion_errors(problem, found, telling_rows(found, rows)).maxCoeff<Eigen::PropagateNaN>() < 1e-6);
  CHECK(found.inexactness.maxCoeff() < 1e-6);
}

}  // namespace

TEST_CASE("exact deletions match refits for every loss, shape and strength") {
  for (const std::string& loss : loss_names()) {
    for (const auto& [n, d] : {std::pair{90, 30}, {50, 48}, {30, 70}}) {
      for (const double lambda : {1e-4, 1e-2, 10.0}) {
        for (int variant = 0; variant < 4; ++variant) {
          const ProblemShape shape{loss, ridge(lambda), n, d, variant % 2 == 1, variant > 1};
          if (shape.intercept && make<Loss>(loss)->traits().decreasing) continue;
          INFO(shape.text());
          check_exact(random_problem(shape), n);
        }
      }
    }
  }
}

TEST_CASE("larger problems take the quick routes, and still match refits") {
  for (const std::string& loss : loss_names()) {
    for (const double lambda : {1e-3, 0.05}) {
      const ProblemShape shape{loss, ridge(lambda), 600, 300, loss != "one_sided_logistic", lambda > 0.01};
      INFO(shape.text());
      const Problem problem = random_problem(shape);
      check_exact(problem, 12);
      CHECK(delete_each(problem, LooMethod::exact).info.refitted <= 6);
    }
  }
}

TEST_CASE("exact deletions match refits on real data" *
          needs_real_data({"data/sonar.csv", "data/pd_speech.csv.gz", "data/spam.csv.gz",
                           "data/classical/vaso.csv"})) {
  for (const auto& [file, target] : {std::pair{"sonar.csv", "Class"},
                                     {"pd_speech.csv.gz", "class"},
                                     {"spam.csv.gz", "type"},
                                     {"classical/vaso.csv", "Y"}}) {
    const std::string path = real_data(std::string("data/") + file);
    const Dataset data = make<Design>(fmt::format("{{name: file, path: '{}', target: {}}}", path, target))
                             ->draw({0, 0, Labels::binary});
    for (const char* loss : {"logistic", "squared_hinge", "huber", "square"}) {
      for (const double lambda : {1e-4, 0.05, 10.0}) {
        INFO(path, ", ", std::string(loss), ", ", lambda);
        check_exact(ridge_problem(data, loss, ridge(lambda)), full_size() ? 60 : 4);
      }
    }
  }
}

TEST_CASE("every method's inexactness is honest on random problems") {
  Random random(7, "campaign");
  for (std::uint64_t seed = 0; seed < (full_size() ? 3000 : 200); ++seed) {
    const std::string& loss = loss_names()[random.below(7)];
    ProblemShape shape{loss,
                       ridge(std::pow(10, 1 - 6 * random.uniform())),
                       8 + random.below(120),
                       1 + random.below(60),
                       random.below(2) == 0 && loss != "one_sided_logistic",
                       random.below(2) == 0,
                       seed,
                       random.below(2) == 0 ? 0 : random.uniform(),
                       random.below(2) == 0 ? 0 : 0.99 * random.uniform()};
    if (shape.n > 12 * shape.d && loss != "one_sided_logistic" && random.below(2) == 0) shape.penalty = "none";
    INFO(shape.text());
    const Problem problem = rescaled(random_problem(shape), seed % 3 == 1 ? 100 : 1, seed % 7 == 2 ? 1e3 : 1);
    const Outcome outcome = solve(problem, {}, to_rounding).outcome;
    CHECK(outcome != Outcome::stalled);
    if (outcome != Outcome::converged) continue;
    for (const LooMethod method : {LooMethod::exact, LooMethod::one_step, LooMethod::refit}) {
      INFO("method ", static_cast<int>(method));
      if (method != LooMethod::refit || seed % 10 == 0) check_honest(problem, delete_each(problem, method), 24);
    }
  }
}

TEST_CASE("tall data get one step, and exact treatment of the rows that need it") {
  for (const char* loss : {"logistic", "poisson", "pseudo_huber"}) {
    const Problem problem = random_problem({loss, ridge(1e-3), 24000, 4, true, false, 3, 0.8});
    INFO(std::string(loss));
    const AllDeletions found = delete_each(problem, LooMethod::automatic);
    CHECK(found.info.approximated > 12000);
    CHECK(found.info.approximated < 24000);
    CHECK(found.inexactness.maxCoeff() <= 1.001 * one_step_limit);
    check_honest(problem, found, 24);
  }
  const Problem kinked = random_problem({"huber", ridge(1e-3), 24000, 4, true, true});
  CHECK(delete_each(kinked, LooMethod::automatic).info.approximated == 0);
  check_exact(kinked, 12);
}

TEST_CASE("the closed form for large ridge regression matches the general route") {
  for (const bool intercept : {false, true}) {
    const Problem problem = random_problem({"square", ridge(0.5), 1600, 150, intercept, false, 2, 0.3, 0.5});
    REQUIRE(suits_quadratic_deletions(problem));
    check_exact(problem, 8);
    Problem general = problem;
    general.weights[0] += 1e-12;
    const RowMeasures quick = measure_rows(problem, fit(problem), {.cook = true});
    const RowMeasures twin = measure_rows(general, fit(general), {.cook = true});
    CHECK((quick.deletions.leverage.array() / twin.deletions.leverage.array() - 1).abs().maxCoeff() < 1e-7);
    CHECK((quick.cook.array() / twin.cook.array() - 1).abs().maxCoeff() < 1e-6);
  }
}

TEST_CASE("leverage follows its definition") {
  for (const char* loss : {"logistic", "square", "huber"}) {
    for (const Index d : {10, 60}) {
      const Problem problem = random_problem({loss, ridge(0.1), 30, d, true});
      const AllDeletions found = delete_each(problem, LooMethod::exact);
      const Vector curvatures = problem.curvatures(problem.x() * found.w);
      const Factor hessian = Factor::of(problem.x(), curvatures, problem.on_penalised(30 * 0.1)).value();
      for (Index i = 0; i < 30; ++i) {
        const Vector row = problem.x().row(i);
        CHECK(found.info.leverage[i] ==
              doctest::Approx(curvatures[i] * row.dot(hessian.solve(row))).epsilon(1e-10));
      }
    }
  }
}

}  // namespace ermine::testing
