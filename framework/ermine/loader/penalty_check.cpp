#include <fmt/format.h>

#include <ermine/base/random.hpp>
#include <ermine/loader/plugin_check.hpp>
#include <ermine/numerics/dense.hpp>

namespace ermine {

void check_penalty(const Penalty& penalty, Verdict& verdict, Scrutiny scrutiny, Index size) {
  const bool thorough = scrutiny == Scrutiny::thorough;
  const double rounding = thorough ? 1e-12 : 1e-7;
  Random random(0, "penalty check");
  const auto draw = [&](double scale) {
    return Vector(Vector::NullaryExpr(size, [&] { return scale * random.normal(); }));
  };
  for (int trial = 0; trial < (thorough ? 60 : 12); ++trial) {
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
    verdict.expect("it is convex",
                   value((inside + other_inside) / 2) <= mean_value + 1e-12 * (1 + std::abs(mean_value)),
                   [&] { return at() + ", the value half way to another point is above the mean of theirs"; });
    const auto objective = [&](const Vector& point) {
      return step * value(point) + (point - w).squaredNorm() / 2;
    };
    const double least = objective(best);
    // Rivals lie towards w, towards 0, along single coefficients, and at random.
    std::vector<Vector> moves{1e-2 * (w - best), 1e-3 * best};
    for (Index k = 0; k < std::min(size, usual_check_size); ++k) {
      moves.emplace_back(1e-4 * Vector::Unit(size, k));
      if (thorough) moves.push_back(draw(1e-3));
    }
    for (const Vector& move : moves) {
      const double gain = least - std::min(objective(best + move), objective(best - move));
      verdict.expect("prox is optimal", !(gain > rounding * (1 + std::abs(least))), [&] {
        return fmt::format("{}, a point nearby lowers step value + distance^2 / 2 by {:.3g}", at(), gain);
      });
    }
    const std::unique_ptr<Penalty> triple = penalty.scaled(3);
    verdict.expect("scaled multiplies it",
                   std::isinf(value(inside)) || nearly(triple->value(in(inside)), 3 * value(inside), 1e-12),
                   [&] { return at() + ", scaled(3) has not three times the value"; });
    expect_same("scaled multiplies it", prox(*triple, w, step / 3), best, 100 * rounding);
    // A difference magnifies the errors of a prox that is found by iteration.
    expect_same(
        "prox_derivative is the derivative of prox",
        filled("prox_derivative", [&](Out result) { penalty.prox_derivative(in(w), step, in(other), result); }),
        filled("prox", [&](Out result) { penalty.Penalty::prox_derivative(in(w), step, in(other), result); }),
        thorough ? 1e-5 : 1e-3);
    Vector changed = other;
    changed[0] = w[0];
    expect_same("the trait separable is not misdeclared",
                (penalty.separable() ? prox(penalty, changed, step) : best).head(1), best.head(1), rounding);
    if (const auto weights = penalty.elastic())
      expect_same("its elastic weights describe it", best, prox(ElasticPenalty(*weights), w, step), 1e-12);
  }
}

}  // namespace ermine
