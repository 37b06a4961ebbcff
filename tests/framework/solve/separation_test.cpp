#include <set>

#include <Eigen/Geometry>

#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>
#include <ermine/solve/separation.hpp>

namespace ermine::testing {
namespace {

/// A few rows of two small whole numbers and an intercept. Ties abound, and so does quasi-separation.
Problem small_table(const std::string& loss, Random& random) {
  const Index n = 5 + random.below(8);
  Problem problem = random_problem({.loss = loss, .penalty = "none", .n = n, .d = 2, .intercept = true});
  Matrix x = problem.x();
  for (Index i = 0; i < n; ++i) {
    x(i, 0) = static_cast<double>(random.below(4));
    x(i, 1) = static_cast<double>(random.below(3));
    const bool high = x(i, 0) + random.normal() > 2;
    problem.y[i] = high ? 1 : 0;
    if (problem.loss->traits().labels == Labels::binary) problem.y[i] = high ? 1 : -1;
  }
  problem.features = std::make_shared<Features>(x, true);
  return problem;
}

bool has_full_rank(const Problem& problem) {
  return redundant_columns(problem.x(), problem.weights, index_range(problem.columns())).empty();
}

struct Enumerated {
  std::set<Index> rows;
  std::set<Index> coefficients;
};

/// The slow twin, in exact arithmetic. In three columns, each edge of the cone of separating directions is the
/// cross product of two rows.
Enumerated enumerate_edges(const Problem& problem) {
  const bool classes = problem.loss->traits().labels == Labels::binary;
  const Eigen::ArrayXd sides = classes ? problem.y : Vector(problem.y.array() - 1);
  Enumerated found;
  for (Index a = 0; a < problem.rows(); ++a) {
    for (Index b = 0; b < problem.rows(); ++b) {
      const Vector edge = Eigen::Vector3d(problem.x().row(a)).cross(Eigen::Vector3d(problem.x().row(b)));
      const Eigen::ArrayXd moves = problem.x() * edge;
      if (!(moves == 0 || sides * moves > 0).all()) continue;
      for (Index i = 0; i < moves.size(); ++i) {
        if (moves[i] != 0) found.rows.insert(i);
      }
      for (Index j = 0; j < edge.size(); ++j) {
        if (edge[j] != 0) found.coefficients.insert(j);
      }
    }
  }
  return found;
}

std::set<Index> as_set(const std::vector<Index>& indices) { return {indices.begin(), indices.end()}; }

}  // namespace

TEST_CASE("separation matches an enumeration of the cone's edges, with a fit or without") {
  Random random(1, "separation");
  int partly_separated = 0;
  int finite = 0;
  for (int trial = 0; trial < 900; ++trial) {
    const Problem problem = small_table(std::array{"logistic", "poisson", "squared_hinge"}[trial % 3], random);
    if (!has_full_rank(problem)) continue;
    INFO("trial ", trial);
    const Enumerated truth = enumerate_edges(problem);
    const Problem in_other_units = rescaled(problem, 1, 1e-7 / 3);
    for (const Separation& found : {find_separation(problem), find_separation(in_other_units),
                                    find_separation(problem, Vector::Zero(problem.rows()))}) {
      CHECK(as_set(found.rows) == truth.rows);
      CHECK(as_set(found.coefficients) == truth.coefficients);
    }
    finite += truth.rows.empty() ? 1 : 0;
    partly_separated += !truth.rows.empty() && std::ssize(truth.rows) < problem.rows() ? 1 : 0;
  }
  CHECK(finite > 100);
  CHECK(partly_separated > 100);
}

TEST_CASE("separation by a deletion is marked, and no other deletion is") {
  Random random(2, "separating deletions");
  int marked = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const Problem problem = small_table(std::array{"logistic", "poisson", "squared_hinge"}[trial % 3], random);
    if (!has_full_rank(problem) || solve(problem, {}, to_rounding).outcome != Outcome::converged) continue;
    for (const LooMethod method : {LooMethod::exact, LooMethod::one_step}) {
      const AllDeletions found = delete_each(problem, method);
      for (Index i = 0; i < problem.rows(); ++i) {
        const Problem rest = remove_row(problem, i);
        if (!has_full_rank(rest)) continue;
        const std::string& status = found.info.status[i];
        INFO("trial ", trial, ", row ", i, ", status ", status);
        const bool is_marked =
            status == status_text(Outcome::separable) || status == status_text(Outcome::one_class);
        CHECK(is_marked == !enumerate_edges(rest).rows.empty());
        marked += is_marked ? 1 : 0;
      }
    }
  }
  CHECK(marked > 100);
}

TEST_CASE("separation by rare levels is found among many rows and columns") {
  for (const char* loss : {"logistic", "poisson"}) {
    Problem problem = random_problem({.loss = loss, .penalty = "none", .n = 1500, .d = 40, .intercept = true});
    CHECK_FALSE(find_separation(problem).exists());
    CHECK_FALSE(find_separation(problem, Vector::Zero(problem.rows())).exists());
    // Column 7 marks three rows with the least label. Columns 8 and 9 differ only on two more.
    Matrix x = problem.x();
    x.col(7).setZero();
    x.col(7).head(3).setOnes();
    x.col(9) = x.col(8);
    x.col(9).segment(3, 2).array() += 0.01;
    problem.y.head(5).setConstant(problem.y.minCoeff());
    problem.features = std::make_shared<Features>(x, true);
    for (const Separation& found :
         {find_separation(problem), find_separation(problem, Vector::Zero(problem.rows()))}) {
      CHECK(found.rows == index_range(5));
      CHECK(found.coefficients == std::vector<Index>{7, 8, 9});
      CHECK(found.leaves_open(Vector::Unit(41, 8)));
      CHECK_FALSE(found.leaves_open(Vector::Unit(41, 8) + Vector::Unit(41, 9)));
    }
    CHECK_THROWS_AS(fit(problem), NoFiniteEstimate);
  }
}

TEST_CASE("separation is told from an overlap of a millionth") {
  Problem problem = random_problem({.loss = "logistic", .penalty = "none", .n = 6, .d = 1, .intercept = true});
  problem.y << -1, -1, -1, 1, 1, 1;
  for (const auto& [gap, separated] : {std::pair{1e-6, 6}, {0.0, 4}, {-1e-6, 0}}) {
    Matrix x = problem.x();
    x.col(0) << -2, -1, 0.3, 0.3 + gap, 1, 2;
    problem.features = std::make_shared<Features>(x, true);
    CHECK(std::ssize(find_separation(problem).rows) == separated);
  }
}

}  // namespace ermine::testing
