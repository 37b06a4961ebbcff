#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/deletion/leave_one_out.hpp>

namespace ermine {
namespace {

/// The safe route and the slow twin: each row's own solve, from w.
void refit_rows(const DeletionJob& job, const RouteResult& route, std::vector<std::string>& status) {
  Progress progress("refitting", std::ssize(route.unsolved));
  const bool unpenalised = ridge_strength(*job.problem.penalty) == 0;
  parallel_for(std::ssize(route.unsolved), [&](Index k) {
    const Index i = route.unsolved[k];
    const Solution solution = solve(job.problem.without({i}), job.w, to_rounding);
    progress.advance(1);
    status[i] = status_text(solution.outcome);
    // Generous, as it only chooses the words for a row that has no answer.
    constexpr double leverage_rounding = 1e-8;
    if (solution.outcome == Outcome::not_unique && unpenalised && route.leverage[i] > 1 - leverage_rounding)
      status[i] = "leverage 1";
    if (solution.outcome != Outcome::converged) return;
    const Vector change = solution.w - job.w;
    const ChangeSize error{solution.uncertainty + epsilon * job.w.norm()};
    const double inexactness =
        ErrorScale(job.w, route.typical_change).relative(error, ChangeSize::of(job.problem, change));
    job.sink({{i}, change.transpose(), Vector::Constant(1, inexactness)});
  });
}

Deletions without_answers(const Problem& problem) {
  return {Vector::Constant(problem.rows(), undefined),
          std::vector<std::string>(problem.rows(), "the fit is not unique")};
}

Deletions run_routes(const DeletionJob& job, LooMethod method) {
  const Problem& problem = job.problem;
  Effort effort = method == LooMethod::one_step ? Effort::one_step : Effort::exact;
  if (method == LooMethod::automatic && too_tall_for_exact(problem)) effort = Effort::where_needed;
  DeletionJob quick = job;
  quick.set_aside = sole_supports(problem);
  if (method == LooMethod::refit) {
    quick.set_aside = index_range(problem.rows());
  }
  const std::optional<RouteResult> found =
      (ridge_strength(*problem.penalty) ? ridge_deletions : sparse_deletions)(quick, effort);
  if (!found) return without_answers(problem);
  const RouteResult& route = *found;
  Deletions deletions{route.leverage, std::vector<std::string>(problem.rows(), "ok"),
                      std::ssize(route.unsolved), route.approximated};
  refit_rows(job, route, deletions.status);
  return deletions;
}

}  // namespace

std::vector<Index> sole_supports(const Problem& problem) {
  std::vector<Index> rows;
  for (const double side : {-1.0, 1.0}) {
    constexpr double far_prediction = 1e100;  // a loss's slope here stands for its limit
    const Vector pushes = side * problem.slopes(Vector::Constant(problem.rows(), side * far_prediction));
    Index strongest = 0;
    pushes.maxCoeff(&strongest);
    if (problem.intercept() && (pushes.array() > 0).count() == 1) rows.push_back(strongest);
  }
  return rows;
}

bool very_tall(const Problem& problem) {
  // Exact deletions cost n^2 d, which is slow from here on. With many rows for each column, leverages are small
  // and one step is accurate.
  constexpr int most_exact_rows = 20000;
  constexpr int rows_per_column = 50;
  return problem.rows() > std::max<Index>(most_exact_rows, rows_per_column * problem.columns());
}

bool too_tall_for_exact(const Problem& problem) {
  return ridge_strength(*problem.penalty) && !problem.loss->traits().piecewise_quadratic && very_tall(problem);
}

Deletions leave_one_out(const Problem& problem, Fit& polished, LooMethod method, const DeletionSink& sink,
                        Share share) {
  // The work is n^2 d. Below this, threads are not worth waking.
  constexpr int least_work_for_threads = 100000;
  const SerialScope small(method != LooMethod::refit &&
                          problem.rows() * problem.x().size() < least_work_for_threads);
  if (method != LooMethod::refit && suits_quadratic_deletions(problem)) {
    if (share.part != 0) return {};  // solving these rows takes no longer than sending them
    return {quadratic_deletions(problem, polished, sink), std::vector<std::string>(problem.rows(), "ok")};
  }
  polished = fit(problem, to_rounding, polished.w);
  if (!polished.unique) return without_answers(problem);
  if (!problem.features->wide() || !ridge_strength(*problem.penalty)) {
    return run_routes({problem, polished.w, polished.z, sink, {}, share}, method);
  }
  const Features::Narrow& narrow = problem.features->narrow();
  const Problem narrowed = problem.narrowed();
  const Vector w = narrow.project(polished.w);
  const auto expand = [&](const DeletionBlock& block) {
    sink({block.rows, narrow.expand(block.changes), block.inexactness, block.movement});
  };
  return run_routes({narrowed, w, narrowed.x() * w, expand, {}, share}, method);
}

}  // namespace ermine
