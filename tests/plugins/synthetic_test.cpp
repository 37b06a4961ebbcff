#include "support/fixtures.hpp"

namespace ermine::testing {
namespace {

Dataset draw(const std::string& settings, Index replicate = 0) {
  return make<Design>("{name: " + settings + "}")->draw({5, replicate});
}

}  // namespace

TEST_CASE("rows have the covariance that the design reports") {
  for (const char* covariance : {"{name: ar1, rho: -0.6}", "sign_matrix"}) {
    const Dataset data = draw(fmt::format("gaussian, d: 4, n: 40000, covariance: {}", covariance));
    const Matrix sample = as_matrix(data.train.x).transpose() * as_matrix(data.train.x) / 40000;
    CHECK((sample - as_matrix(data.covariance)).norm() < 0.03 * sample.norm());
  }
  CHECK(draw("gaussian, d: 4, n: 9, covariance: {name: ar1, rho: -0.6}").covariance(3, 1) ==
        doctest::Approx(0.36));
  CHECK(draw("gaussian, d: 6, n: 4, covariance: sign_matrix").covariance(2, 2) == doctest::Approx(3));
}

TEST_CASE("each noise has its law") {
  for (const auto& [noise, share_within_one] : {std::pair{"{name: gaussian, sd: 2}", 0.382925},
                                                {"cauchy", 0.5},
                                                {"{name: student, dof: 2}", 0.577350},
                                                {"contaminated", 0.622386}}) {
    const Dataset data = draw(fmt::format("gaussian, d: 2, n: 40000, link: linear, noise: {}", noise));
    const Vector residuals = as_vector(data.train.y) - as_vector(data.truth->margin);
    CHECK(std::abs((residuals.array().abs() < 1).cast<double>().mean() - share_within_one) < 0.008);
  }
  const Dataset flipped = draw("gaussian, d: 2, n: 40000, noise: {name: flip, probability: 0.2}");
  CHECK(std::abs((as_vector(flipped.train.y).array() * as_vector(flipped.truth->margin).array() < 0)
                     .cast<double>()
                     .mean() -
                 0.2) < 0.007);
}

TEST_CASE("beta is redrawn for each replicate unless it is held") {
  CHECK(draw("gaussian, d: 9, n: 4").truth->beta != draw("gaussian, d: 9, n: 4", 1).truth->beta);
  const std::string held = "gaussian, d: 9, n: 4, beta: {name: sphere, norm: 3, redraw: false}";
  CHECK(draw(held).truth->beta == draw(held, 1).truth->beta);
  CHECK(draw(held).truth->margin != draw(held, 1).truth->margin);
  CHECK(as_vector(draw(held).truth->beta).norm() == doctest::Approx(3));
}

}  // namespace ermine::testing
