#include <algorithm>

#include <ermine/numerics/testing.hpp>
#include <ermine/problem/prox_jacobian.hpp>
#include <ermine/solve/compressed.hpp>
#include <ermine/solve/solve.hpp>

namespace ermine {
namespace {

/// A separable penalty on some of its coefficients, with the others held at zero.
class RestrictedPenalty : public Penalty {
 public:
  RestrictedPenalty(std::shared_ptr<const Penalty> whole, std::vector<Index> kept, Index size)
      : whole_(std::move(whole)), kept_(std::move(kept)), size_(size) {}

  [[nodiscard]] double value(In w) const override { return whole_->value(in(embed(w))); }
  void prox(In w, double step, Out result) const override {
    Vector all(size_);
    whole_->prox(in(embed(w)), step, out(all));
    for (std::size_t k = 0; k < kept_.size(); ++k) result[k] = all[kept_[k]];
  }
  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    return std::make_unique<RestrictedPenalty>(whole_->scaled(factor), kept_, size_);
  }
  [[nodiscard]] bool separable() const override { return true; }

 private:
  [[nodiscard]] Vector embed(In w) const {
    Vector all = Vector::Zero(size_);
    all(kept_) = as_vector(w);
    return all;
  }

  std::shared_ptr<const Penalty> whole_;
  std::vector<Index> kept_;
  Index size_;
};

Solution solve_directly(const Problem& problem, const Yardstick& yardstick, Vector w, double aim) {
  if (!problem.penalty->elastic()) return proximal(problem, yardstick, std::move(w), aim);
  // L-BFGS goes first, for about as long as a few Newton steps on the active set would take.
  constexpr int fewest_passes = 40;
  constexpr int columns_per_pass = 3;
  const Index passes = fewest_passes + std::min(problem.rows(), problem.columns()) / columns_per_pass;
  const Solution first = quasi_newton(problem, yardstick, std::move(w), aim, passes);
  // Without a ridge term, a small gradient does not show that w is close.
  if (first.outcome == Outcome::converged && (aim > 0 || problem.penalty->elastic()->l2 > 0)) return first;
  Solution second = active_set_newton(problem, yardstick, first.w);
  second.iterations += first.iterations;
  return second;
}

/// Solves on the rows for as long as compressing them would take, and only then compresses them. The compressed
/// problem gives just a start: the final solve is always on the rows themselves.
Solution solve_whole(const Problem& problem, const Yardstick& yardstick, Vector w, double aim) {
  const std::optional<Index> passes = passes_to_compress(problem);
  if (!passes) return solve_directly(problem, yardstick, std::move(w), aim);
  Solution first = problem.penalty->elastic() ? quasi_newton(problem, yardstick, std::move(w), aim, *passes)
                                              : proximal(problem, yardstick, std::move(w), aim, *passes);
  if (first.outcome != Outcome::converged) {
    constexpr int finer = 10;  // so that the final solve usually has nothing left to do
    if (const std::optional<Problem> small = compressed(problem))
      first.w = solve_directly(*small, yardstick.on(*small), first.w, aim / finer).w;
  } else if (aim > 0 || !problem.penalty->elastic()) {
    return first;
  }
  Solution second = solve_directly(problem, yardstick, first.w, aim);
  second.iterations += first.iterations;
  return second;
}

/// Those that are not zero, and as many again of those that a prox step moves farthest from zero.
std::vector<Index> choose_working_set(const Problem& problem, const Vector& w, const Vector& gradient) {
  const double step = 1 / square(problem.features->rms().maxCoeff());
  const Vector moved = apply_prox(problem, w - step * gradient, step);
  std::vector<Index> chosen;
  Vector urgency = Vector::Constant(problem.penalised(), undefined);
  for (Index j = 0; j < problem.penalised(); ++j) {
    if (w[j] != 0) chosen.push_back(j);
    if (w[j] == 0 && moved[j] != 0) urgency[j] = -std::abs(moved[j]) / problem.features->rms()[j];
  }
  const std::vector<Index> entering = ascending_order(in(urgency));
  // Beyond this, half the number of rows may enter at once, as a lasso fit keeps at most as many as there are
  // rows.
  constexpr int least_room = 10;
  const Index room = std::max(std::ssize(chosen), least_room + problem.rows() / 2);
  chosen.insert(chosen.end(), entering.begin(), entering.begin() + std::min(room, std::ssize(entering)));
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

}  // namespace

Solution working_set(const Problem& problem, const Yardstick& yardstick, Vector w, double tolerance) {
  const double aim = yardstick.aim(tolerance);
  Solution solution{std::move(w)};
  std::vector<Index> solved_on;
  // With short rows, a pass over some of the columns is hardly quicker than one over all.
  constexpr int short_row = 64;
  const bool pays =
      problem.penalty->separable() && (problem.columns() > short_row || problem.columns() > problem.rows());
  // The set can double in each; after the last, all columns are solved together.
  constexpr int most_rounds = 100;
  for (int round = 0; round < most_rounds && pays; ++round) {
    std::vector<Index> chosen =
        choose_working_set(problem, solution.w, loss_gradient(problem, solution.w).gradient);
    if (round > 0 && std::includes(solved_on.begin(), solved_on.end(), chosen.begin(), chosen.end()))
      return solution;
    if (chosen.empty()) chosen.push_back(0);
    constexpr int least_saving = 3;  // a set of more than a third of the columns does not repay copying them
    if (least_saving * std::ssize(chosen) > problem.columns()) break;
    solved_on = chosen;
    Problem part = problem;
    if (!problem.penalty->elastic())
      part.penalty = std::make_shared<RestrictedPenalty>(problem.penalty, chosen, problem.penalised());
    if (problem.intercept()) chosen.push_back(problem.penalised());
    part.features = std::make_shared<Features>(columns_of(problem.x(), chosen), problem.intercept());
    const Solution inner = solve_whole(part, yardstick.on(part), solution.w(chosen), aim);
    solution.w(chosen) = inner.w;
    solution = {std::move(solution.w), inner.outcome, solution.iterations + inner.iterations,
                inner.uncertainty};
  }
  Solution whole = solve_whole(problem, yardstick, solution.w, aim);
  whole.iterations += solution.iterations;
  return whole;
}

}  // namespace ermine
