#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>
#include <ermine/deletion/group_deletions.hpp>

namespace ermine::testing {
namespace {

/// Each row joins one of `count` groups at random, the first of them more often than the others.
Groups random_groups(Index rows, Index count) {
  Random random(1, "groups");
  Groups groups(count);
  for (Index i = 0; i < rows; ++i)
    groups[i < count ? i : std::min(random.below(count), random.below(count))].push_back(i);
  return groups;
}

/// The change of w by textbook Newton steps on a matrix that really lacks these rows.
Vector plain_change(const Problem& problem, const Vector& w, const std::vector<Index>& rows) {
  return plain_newton(problem.only(rows_other_than(rows, problem.rows())), w) - w;
}

}  // namespace

TEST_CASE("deletions of groups equal plain refits") {
  for (const char* loss : {"square", "logistic", "poisson", "pseudo_huber", "huber", "squared_hinge"}) {
    for (const char* penalty : {"none", "{name: ridge, lambda: 0.02}"}) {
      for (const Index d : {6, 300}) {
        if (d > 6 && penalty == std::string("none")) continue;
        const ProblemShape shape{
            .loss = loss, .penalty = penalty, .n = 150, .d = d, .intercept = true, .weighted = d == 6};
        const Problem problem = random_problem(shape);
        const Fit polished = fit(problem, to_rounding);
        for (const Index count : {4, 40}) {
          CAPTURE(shape.text());
          CAPTURE(count);
          const Groups groups = random_groups(problem.rows(), count);
          const GroupDeletions found = delete_groups(problem, polished, groups);
          const GroupDeletions refitted = refit_without_groups(problem, polished, groups);
          for (Index g = 0; g < count; ++g) {
            REQUIRE(found.unique(g));
            const Vector expected =
                d > 6 ? Vector(refitted.changes.row(g)) : plain_change(problem, polished.w, groups[g]);
            CHECK((found.changes.row(g).transpose() - expected).norm() <= 1e-6 * expected.norm() + 1e-12);
          }
        }
      }
    }
  }
}

TEST_CASE("one step without each group is exact for least squares") {
  const Problem problem = random_problem(
      {.loss = "square", .penalty = "none", .n = 80, .d = 9, .intercept = true, .weighted = true});
  const Fit polished = fit(problem, to_rounding);
  const Groups groups = random_groups(problem.rows(), 10);
  const Vector exact = refit_without_groups(problem, polished, groups).predictions(problem, polished.z, groups);
  CHECK(one_step_without_groups(LocalModel::active(problem, polished.w, polished.z).value(), groups)
            .isApprox(exact, 1e-9));
}

TEST_CASE("on very tall data, groups that get one step stay within its limit") {
  const Problem problem =
      random_problem({.loss = "logistic", .penalty = "none", .n = 30000, .d = 3, .intercept = true});
  const Fit polished = fit(problem, to_rounding);
  const Groups groups = random_groups(problem.rows(), 10000);
  const GroupDeletions found = delete_groups(problem, polished, groups);
  CHECK(found.approximated > 8000);
  for (Index g = 0; g < std::ssize(groups); g += 500) {
    const Vector expected = plain_change(problem, polished.w, groups[g]);
    CHECK((found.changes.row(g).transpose() - expected).norm() <= one_step_limit * expected.norm());
  }
}

}  // namespace ermine::testing
