#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>

namespace ermine::testing {
namespace {

double plain_loss(const std::string& name, double z, double y) {
  const double u = y - z;
  if (name == "square") return u * u / 2;
  if (name == "logistic") return std::log(1 + std::exp(-y * z));
  if (name == "huber") return std::abs(u) <= 1 ? u * u / 2 : std::abs(u) - 0.5;
  if (name == "pseudo_huber") return std::sqrt(1 + u * u) - 1;
  if (name == "one_sided_logistic") return std::log(1 + std::exp(u));
  if (name == "poisson") return std::exp(z) - y * z;
  return square(std::max(0.0, 1 - y * z)) / 2;
}

}  // namespace

TEST_CASE("each loss matches its formula, its derivatives and its prox") {
  for (const std::string& name : loss_names()) {
    INFO(name);
    const auto loss = make<Loss>(name);
    Random random(1, "loss");
    Vector z(203);
    random.fill_normal(out(z));
    z *= 3;
    Problem rows = random_problem({name, "none", 203, 2});
    Vector value(203);
    Vector numerical(203);
    loss->value(in(z), in(rows.y), out(value));
    loss->Loss::curvature(in(z), in(rows.y), out(numerical));
    const Vector slope = rows.slopes(z);
    for (Index k = 0; k < z.size(); ++k) {
      const auto at = [&](double shift) { return plain_loss(name, z[k] + shift, rows.y[k]); };
      CHECK(value[k] == doctest::Approx(at(0)).epsilon(1e-13));
      CHECK(slope[k] == doctest::Approx((at(1e-6) - at(-1e-6)) / 2e-6).epsilon(1e-7));
    }
    CHECK((rows.curvatures(z) - numerical).norm() < 1e-8 * numerical.norm());
    for (const double step : {1e-3, 1.0, 1e6}) {
      Vector r(203);
      Vector fallback(203);
      loss->prox(in(z), in(rows.y), step, out(r));
      loss->Loss::prox(in(z), in(rows.y), step, out(fallback));
      CHECK((r + step * rows.slopes(r) - z).lpNorm<Eigen::Infinity>() < 1e-12 * (1 + step));
      CHECK((r - fallback).lpNorm<Eigen::Infinity>() < 1e-11);
    }
  }
}

}  // namespace ermine::testing
