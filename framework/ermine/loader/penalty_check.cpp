#include <fmt/format.h>

#include <ermine/base/random.hpp>
#include <ermine/loader/plugin_check.hpp>
#include <ermine/numerics/dense.hpp>

namespace ermine {
namespace {

/// For quantities that come from a formula, with no iteration.
constexpr double formula_rounding = 1e-12;
/// Two calls of a prox, with differently rounded arguments, may differ by many times the rounding.
constexpr int two_proxes_margin = 100;
/// A difference magnifies the errors of a prox that is found by iteration.
constexpr double thorough_derivative_tolerance = 1e-5;
constexpr double needed_derivative_tolerance = 1e-3;

/// Moves from the prox's answer `best` to points that must do no better: towards w, towards 0, along single
/// coefficients, and at random. They are short, as a long move would raise the objective even from an answer
/// that is a little off. `draw` gives a normal vector with the given standard deviation.
std::vector<Vector> moves_to_rivals(const Vector& w, const Vector& best, bool thorough,
                                    const std::function<Vector(double)>& draw) {
  constexpr double share_towards_w = 1e-2;
  constexpr double share_towards_zero = 1e-3;
  constexpr double single_move = 1e-4;
  constexpr double random_move = 1e-3;
  std::vector<Vector> moves{share_towards_w * (w - best), share_towards_zero * best};
  for (Index k = 0; k < std::min(w.size(), usual_check_size); ++k) {
    moves.emplace_back(single_move * Vector::Unit(w.size(), k));
    if (thorough) moves.push_back(draw(random_move));
  }
  return moves;
}

}  // namespace

void check_penalty(const Penalty& penalty, Verdict& verdict, Scrutiny scrutiny, Index size) {
  const bool thorough = scrutiny == Scrutiny::thorough;
  // An author is told of small errors too. Before a run the check is shorter and looser, so that a prox that is
  // found by iteration passes.
  constexpr double thorough_rounding = 1e-12;
  constexpr double needed_rounding = 1e-7;
  const double rounding = thorough ? thorough_rounding : needed_rounding;
  Random random(0, "penalty check");
  const auto draw = [&](double scale) {
    return Vector(Vector::NullaryExpr(size, [&] { return scale * random.normal(); }));
  };
  // Twelve trials pair each of four steps (0.03 to 30) with each of three sizes of w (0.1 to 10).
  const int trials = thorough ? 60 : 12;
  for (int trial = 0; trial < trials; ++trial) {
    const double step = std::pow(10, trial % 4 - 1.5);
    const Vector w = draw(std::pow(10, trial % 3 - 1));
    const Vector other = draw(1);
    const auto at = [&](std::size_t j = 0) {
      return fmt::format("at step {:.3g} and a w whose entry {} is {:.5g}", step, j + 1,
                         w[static_cast<Index>(j)]);
    };
    const auto filled = [&](const char* name, const std::function<void(Out)>& call) {
      return Vector(as_vector(verdict.filled(name, size, call, at)));
    };
    const auto prox = [&](const Penalty& of, const Vector& point, double length) {
      return filled("prox", [&](Out result) { of.prox(in(point), length, result); });
    };
    const auto value = [&](const Vector& point) { return penalty.value(in(point)); };
    const auto expect_same = [&](const char* property, const Vector& found, const Vector& wanted,
                                 double tolerance) {
      Index j = 0;
      const double gap = (found - wanted).cwiseAbs().maxCoeff(&j);
      verdict.expect(property, gap <= tolerance * (1 + wanted.norm()), [&] {
        return fmt::format("{}, that entry is {:.7g} and should be {:.7g}", at(j), found[j], wanted[j]);
      });
    };

    // A constraint makes a penalty infinite outside its domain. The prox gives a point within it.
    const Vector best = prox(penalty, w, step);
    const Vector inside = std::isinf(value(w)) ? best : w;
    const Vector other_inside = std::isinf(value(other)) ? prox(penalty, other, step) : other;
    const double mean_value = (value(inside) + value(other_inside)) / 2;
    verdict.expect(
        "it is convex",
        value((inside + other_inside) / 2) <= mean_value + formula_rounding * (1 + std::abs(mean_value)),
        [&] { return at() + ", the value half way to another point is above the mean of theirs"; });
    const auto objective = [&](const Vector& point) {
      return step * value(point) + (point - w).squaredNorm() / 2;
    };
    const double least = objective(best);

    for (const Vector& move : moves_to_rivals(w, best, thorough, draw)) {
      const double gain = least - std::min(objective(best + move), objective(best - move));
      verdict.expect("prox is optimal", !(gain > rounding * (1 + std::abs(least))), [&] {
        return fmt::format("{}, a point nearby lowers step value + distance^2 / 2 by {:.3g}", at(), gain);
      });
    }
    const std::unique_ptr<Penalty> triple = penalty.scaled(3);
    verdict.expect(
        "scaled multiplies it",
        std::isinf(value(inside)) || nearly(triple->value(in(inside)), 3 * value(inside), formula_rounding),
        [&] { return at() + ", scaled(3) has not three times the value"; });
    expect_same("scaled multiplies it", prox(*triple, w, step / 3), best, two_proxes_margin * rounding);
    expect_same(
        "prox_derivative is the derivative of prox",
        filled("prox_derivative", [&](Out result) { penalty.prox_derivative(in(w), step, in(other), result); }),
        filled("prox", [&](Out result) { penalty.Penalty::prox_derivative(in(w), step, in(other), result); }),
        thorough ? thorough_derivative_tolerance : needed_derivative_tolerance);
    Vector changed = other;
    changed[0] = w[0];
    expect_same("the trait separable is not misdeclared",
                (penalty.separable() ? prox(penalty, changed, step) : best).head(1), best.head(1), rounding);
    if (const auto weights = penalty.elastic())
      expect_same("its elastic weights describe it", best, prox(ElasticPenalty(*weights), w, step),
                  formula_rounding);
  }
}

}  // namespace ermine
