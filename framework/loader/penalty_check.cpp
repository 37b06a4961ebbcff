#include <fmt/format.h>

#include <ermine/base/random.hpp>
#include <ermine/loader/plugin_check.hpp>
#include <ermine/numerics/dense.hpp>

namespace ermine {

void check_penalty(const Penalty& penalty, Verdict& verdict) {
  constexpr Index size = 10;
  Random random(0, "penalty check");
  const auto draw = [&](double scale) {
    return Vector(Vector::NullaryExpr(size, [&] { return scale * random.normal(); }));
  };
  for (int trial = 0; trial < 60; ++trial) {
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

    verdict.expect("it is convex",
                   value((w + other) / 2) <= (value(w) + value(other)) / 2 + 1e-12 * (1 + std::abs(value(w))),
                   [&] { return at() + ", the value half way to another point is above the mean of theirs"; });
    const Vector best = prox(penalty, w, step);
    const auto objective = [&](const Vector& point) {
      return step * value(point) + (point - w).squaredNorm() / 2;
    };
    for (Index k = 0; k < 4 * size; ++k) {
      const Vector rival =
          best + (k < 2 * size ? Vector((k % 2 == 0 ? 1e-4 : -1e-4) * Vector::Unit(size, k / 2)) : draw(1e-3));
      verdict.expect("prox is optimal",
                     objective(rival) >= objective(best) - 1e-12 * (1 + std::abs(objective(best))), [&] {
                       return fmt::format("{}, a point nearby lowers step value + distance^2 / 2 by {:.3g}",
                                          at(k / 2 % size), objective(best) - objective(rival));
                     });
    }
    const std::unique_ptr<Penalty> triple = penalty.scaled(3);
    verdict.expect("scaled multiplies it", nearly(triple->value(in(w)), 3 * value(w), 1e-12),
                   [&] { return at() + ", scaled(3) has not three times the value"; });
    expect_same("scaled multiplies it", prox(*triple, w, step / 3), best, 1e-10);
    expect_same(
        "prox_derivative is the derivative of prox",
        filled("prox_derivative", [&](Out result) { penalty.prox_derivative(in(w), step, in(other), result); }),
        filled("prox", [&](Out result) { penalty.Penalty::prox_derivative(in(w), step, in(other), result); }),
        1e-5);
    Vector changed = other;
    changed[0] = w[0];
    expect_same("the trait separable is not misdeclared",
                (penalty.separable() ? prox(penalty, changed, step) : best).head(1), best.head(1), 1e-12);
    if (const auto weights = penalty.elastic())
      expect_same("its elastic weights describe it", best, prox(ElasticPenalty(*weights), w, step), 1e-12);
  }
}

}  // namespace ermine
