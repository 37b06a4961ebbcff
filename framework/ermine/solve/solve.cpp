#include <ermine/problem/kinks.hpp>
#include <ermine/problem/local_model.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

Solution solve_ridge(const Problem& problem, double ridge, const Yardstick& yardstick, Vector start,
                     double tolerance) {
  // L-BFGS gets about as many passes as Newton's method would cost, so the pair is never much slower than the
  // better of the two. The cost model is rough: so many Hessians, each of min(n, d) / 32 passes, or four times
  // that for a wide matrix, which must be narrowed first.
  constexpr int hessians_if_quadratic = 2;
  constexpr int hessians_otherwise = 6;
  const Index hessians = is_quadratic(*problem.loss) ? hessians_if_quadratic : hessians_otherwise;
  constexpr int fewest_passes = 40;
  constexpr int columns_per_pass_if_wide = 8;
  constexpr int columns_per_pass = 32;
  const Index passes =
      fewest_passes + hessians * std::min(problem.rows(), problem.columns()) /
                          (problem.features->wide() ? columns_per_pass_if_wide : columns_per_pass);
  Solution solution{std::move(start)};
  constexpr int fewest_entries_for_lbfgs = 40000;  // on a smaller matrix, Newton's method is quick anyway
  if (ridge > 0 && problem.x().size() >= fewest_entries_for_lbfgs) {
    solution = quasi_newton(problem, yardstick, std::move(solution.w), yardstick.aim(tolerance), passes);
    if (solution.outcome == Outcome::converged) return solution;
  }
  const Index passes_used = solution.iterations;
  if (problem.features->wide()) {
    const Features::Narrow& narrow = problem.features->narrow();
    const Problem narrowed = problem.narrowed();
    solution = newton(narrowed, yardstick.on(narrowed), narrow.project(solution.w));
    solution.w = narrow.expand(solution.w.transpose()).transpose();
  } else {
    solution = newton(problem, yardstick, std::move(solution.w));
  }
  solution.iterations += passes_used;
  return solution;
}

/// On very tall data, a few rows can show for less than a pass that the loss alone has only one minimum.
bool few_rows_determine(const Problem& problem, const Vector& w) {
  // Enough rows for a well-conditioned Hessian on ordinary data. If they fall short, the full check follows.
  constexpr int rows_per_column = 4;
  constexpr int spare_rows = 64;
  const Index count = rows_per_column * problem.columns() + spare_rows;
  if (problem.rows() < std::max(2 * count, problem.columns() * problem.columns() / 2)) return false;
  const Problem few = problem.only(index_range(count));
  const Vector curvatures = few.curvatures(few.x() * w);
  const std::optional<Factor> factor = Factor::of(few.x(), curvatures, Vector::Zero(few.columns()));
  return factor && factor->well_conditioned();
}

/// A ridge term settles all but the intercept. Without one, a minimum is the only one if the Hessian is regular
/// on the coefficients that could move: for the lasso, those whose gradient is at the threshold.
bool is_unique(const Problem& problem, const Vector& w) {
  const auto weights = problem.penalty->elastic();
  const bool kinked = has_kinks(*problem.loss);
  const auto curvatures_at = [&](const Vector& z) { return least_curvatures(problem, 0, in(z), z, 0); };
  if (kinked && problem.intercept() && curvatures_at(problem.x() * w).sum() == 0) return false;
  if (weights && weights->l2 > 0) return true;
  const bool newton_has_checked = ridge_strength(*problem.penalty) && !kinked;
  if (newton_has_checked || few_rows_determine(problem, w)) return true;
  const auto [z, gradient] = loss_gradient(problem, w);
  if (!weights) return LocalModel::from_jacobian(problem, w, z).has_value();
  constexpr double tie_tolerance = 1e-9;  // relative; a gradient this near the threshold counts as on it
  const std::vector<Index> tied =
      support_of(problem, (gradient.array().abs() >= (1 - tie_tolerance) * weights->l1).select(1, w));
  return Factor::of(columns_of(problem.x(), tied), curvatures_at(z), Vector::Zero(std::ssize(tied)))
      .has_value();
}

}  // namespace

const char* status_text(Outcome outcome) {
  switch (outcome) {
    case Outcome::converged:
      return "ok";
    case Outcome::one_class:
      return "deletion leaves one class";
    case Outcome::separable:
      return "deletion leaves separable data";
    case Outcome::not_unique:
      return "deletion leaves no unique fit";
    default:
      return "not converged";
  }
}

Solution solve(const Problem& problem, Vector start, double tolerance) {
  const std::optional<double> constant = best_constant(problem);
  if (start.size() == 0) {
    start = Vector::Zero(problem.columns());
    if (problem.intercept()) start[problem.penalised()] = constant.value_or(0);
  }
  if (!constant) return {std::move(start), Outcome::one_class};
  const Yardstick yardstick(problem, *constant);
  const std::optional<double> ridge = ridge_strength(*problem.penalty);
  Solution solution = ridge ? solve_ridge(problem, *ridge, yardstick, std::move(start), tolerance)
                            : working_set(problem, yardstick, std::move(start), tolerance);
  if (solution.outcome == Outcome::converged && !is_unique(problem, solution.w))
    solution.outcome = Outcome::not_unique;
  return solution;
}

}  // namespace ermine
