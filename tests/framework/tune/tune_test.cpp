#include "support/fixtures.hpp"
#include <ermine/problem/local_model.hpp>
#include <ermine/tune/ridge_path.hpp>
#include <ermine/tune/row_kernel.hpp>
#include <ermine/tune/single_reach.hpp>
#include <ermine/tune/tune.hpp>

namespace ermine::testing {
namespace {

/// A shortcut must match the factorised Hessian's reach and 1 - leverage, or decline. It may do that only for
/// weak penalties or unlike scales.
template <class Shortcut>
void check_reach(Index n, Index d, double tolerance) {
  for (std::uint64_t seed = 0; const char* loss : {"logistic", "huber", "poisson", "squared_hinge"}) {
    for (const double lambda : {1.0, 1e-2, 1e-4, 1e-9}) {
      for (const double scale : {1.0, 1e4}) {
        ++seed;
        const ProblemShape shape{loss,
                                 fmt::format("{{name: ridge, lambda: {}}}", lambda),
                                 n,
                                 d,
                                 seed % 3 > 0,
                                 seed % 5 < 2,
                                 seed,
                                 seed % 7 < 2 ? 0.4 : 0,
                                 seed % 7 > 3 ? 0.9 : 0};
        INFO(shape.text(), ", scale ", scale);
        const Problem problem = rescaled(random_problem(shape), 1, scale);
        // Any point will do. This one leaves some rows with no curvature, or next to none.
        const Vector z = Vector::LinSpaced(n, -1.5, 1.5).array().cube() * (loss[0] == 'l' ? 20 : 1);
        const Vector curvatures = problem.curvatures(z);
        const std::optional<Vector> reach = Shortcut::of(problem).value().reach(curvatures, lambda);
        CHECK((reach || lambda < 1 || scale > 1));
        if (!reach) continue;
        const LocalModel twin = LocalModel::active(problem, Vector::Zero(problem.columns()), z).value();
        const Eigen::ArrayXd errors = (*reach - twin.reach).cwiseAbs();
        CHECK((errors / twin.reach.array()).maxCoeff() < tolerance);
        CHECK((errors * curvatures.array() / (1 - twin.leverage().array())).maxCoeff() < tolerance);
      }
    }
  }
}

}  // namespace

TEST_CASE("leverages from the rows' products match the factorised Hessian's") {
  check_reach<RowKernel>(60, 50, 1e-8);
  check_reach<RowKernel>(40, 130, 1e-8);
}

TEST_CASE("leverages in single precision keep four digits") {
  check_reach<SingleReach>(500, 310, 1e-4);
  check_reach<SingleReach>(3000, 310, 1e-4);
}

TEST_CASE("a one-step path has the leverages of its fits, with a shortcut and after it declines") {
  for (const auto& [n, d] : {std::pair{70, 200}, {90, 85}, {450, 300}}) {
    const Problem problem = random_problem({"logistic", "{name: ridge, lambda: 1}", n, d, true, true});
    for (const TunePath::Point& point :
         tune(problem, LossAsMetric(), {.exact = false, .factors = {1, 0.01, 1e-6}}).points) {
      INFO(problem.rows(), " rows, at ", point.factor);
      Problem scaled = problem;
      scaled.penalty = problem.penalty->scaled(point.factor);
      const Fit fitted = fit(scaled, to_rounding);
      CHECK(std::abs(point.df / LocalModel::active(scaled, fitted.w, fitted.z).value().leverage().sum() - 1) <
            1e-5);
    }
  }
}

TEST_CASE("ridge regression's path from one factorisation matches a refit of every row") {
  const LossAsMetric own_loss;
  for (const auto& [n, d] : {std::pair{40, 7}, {30, 30}, {25, 70}}) {
    for (int variant = 0; variant < 4; ++variant) {
      const ProblemShape shape{"square", "{name: ridge, lambda: 1}", n, d, variant % 2 == 1};
      INFO(shape.text(), ", variant ", variant);
      Problem problem = random_problem(shape);
      if (variant > 1) {  // a repeated row and a repeated column
        Matrix x = problem.x();
        x.row(1) = x.row(0);
        x.col(1) = x.col(0);
        problem.features = std::make_shared<Features>(std::move(x), shape.intercept);
      }
      const RidgePath quick = RidgePath::of(problem).value();
      CHECK((quick.resolves(2e-7) && !quick.resolves(1e-9)));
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
