#include <ermine/problem/kinks.hpp>
#include <ermine/problem/local_model.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

Solution solve_ridge(const Problem& problem, double ridge, const Yardstick& yardstick, Vector start,
                     double tolerance) {
  // A Hessian costs about min(n, d) / 32 passes over the matrix, and narrowing a wide one far more. L-BFGS gets
  // as long as Newton would take, so the pair is never much slower than the better of the two.
  const Index hessians = is_quadratic(*problem.loss) ? 2 : 6;
  const Index passes =
      40 + hessians * std::min(problem.rows(), problem.columns()) / (problem.features->wide() ? 8 : 32);
  Solution solution{std::move(start)};
  if (ridge > 0 && problem.x().size() >= 40000) {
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
  const Index count = 4 * problem.columns() + 64;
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
  const std::vector<Index> tied =
      support_of(problem, (gradient.array().abs() >= (1 - 1e-9) * weights->l1).select(1, w));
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
