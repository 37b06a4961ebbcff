#include "support/fixtures.hpp"
#include <ermine/measures/test_error.hpp>
#include <ermine/numerics/surface.hpp>
#include <ermine/steps/run.hpp>

namespace ermine::testing {

TEST_CASE("closed forms equal the quadrature") {
  for (const auto& [design, loss_name, metric_name] :
       {std::tuple{"{name: gaussian, alpha: 1, noise: {name: flip, probability: 0.1}}", "logistic",
                   "misclassification"},
        {"{name: elliptical, alpha: 1, link: linear, noise: {name: student, dof: 5}}", "huber", "mse"},
        {"{name: gaussian, alpha: 1, link: linear, noise: contaminated, beta: {norm: 2}}", "square", "loss"}}) {
    const Population population = make<Design>(design)->population().value();
    const auto loss = make<Loss>(loss_name);
    const auto metric = make<Metric>(metric_name);
    const PopulationError error(*metric, *loss, population);
    REQUIRE(error.has_closed_form());
    for (const Overlap& overlap : {Overlap{0.7, 0.4}, Overlap{-2, 3}, Overlap{5, 0.01}}) {
      CHECK(error(overlap) == doctest::Approx(error.by_quadrature(overlap)).epsilon(1e-8));
    }
  }
}

TEST_CASE("the population error matches many fresh rows") {
  for (const auto& [settings, loss_name, metric_name] :
       {std::tuple{"gaussian, link: logistic, covariance: {name: ar1, rho: 0.7}", "logistic", "log_loss"},
        {"gaussian, link: sign, covariance: sign_matrix, beta: {name: bernoulli, probability: 0.5}",
         "squared_hinge", "misclassification"},
        {"elliptical, link: logistic, noise: {name: flip, probability: 0.2}, scale: lognormal", "logistic",
         "mse"},
        {"elliptical, link: linear, noise: {name: student, dof: 4}, scale: {name: student, dof: 6}", "huber",
         "mae"},
        {"gaussian, link: linear, noise: contaminated", "huber", "loss"},
        {"elliptical, link: poisson, scale: {name: discrete, values: [0.5, 1]}", "poisson", "mse"},
        {"gaussian, link: poisson", "poisson", "loss"}}) {
    const std::string shown = settings;
    INFO(shown);
    const Dataset data = make<Design>(fmt::format("{{name: {}, d: 5, n: 100000}}", settings))->draw({3});
    const auto loss = make<Loss>(loss_name);
    const auto metric = make<Metric>(metric_name);
    const Model model(view_of(data.train), loss, make<Penalty>("ridge"), {true, true});
    const Vector w = Vector::LinSpaced(6, -0.2, 0.4);
    const Vector z = model.problem.x() * w;
    Vector errors(z.size());
    metric->error(*loss, in(z), data.train.y, out(errors));
    const double standard_error = (errors.array() - errors.mean()).matrix().norm() / 100000;
    CHECK(std::abs(error_in_population(model, *metric, *data.truth, data.covariance)->at(w) - errors.mean()) <
          4 * standard_error);
  }
}

TEST_CASE("under Cauchy noise the error is the excess") {
  const Population population =
      make<Design>("{name: gaussian, alpha: 1, link: linear, noise: cauchy}")->population().value();
  const auto loss = make<Loss>("huber");
  const auto mse = make<Metric>("mse");
  const auto mae = make<Metric>("mae");
  CHECK(PopulationError(*mse, *loss, population).is_excess());
  CHECK(PopulationError(*mse, *loss, population)({0.5, 2}) == doctest::Approx(4.25));
  // E|e - b| - E|e| = (2 b atan b - log(1 + b^2)) / pi
  CHECK(PopulationError(*mae, *loss, population)({1, 0, 2}) ==
        doctest::Approx((4 * std::atan(2) - std::log(5)) / std::acos(-1)).epsilon(1e-6));
}

TEST_CASE("a label function alone gives the same law") {
  const Population shipped = make<Design>("{name: gaussian, alpha: 1, link: logistic}")->population().value();
  const Population bare{label_law(
      Labels::binary, [&](double signal, double normal) { return shipped.law->label(signal, normal); })};
  const auto loss = make<Loss>("logistic");
  const auto metric = make<Metric>("log_loss");
  CHECK(PopulationError(*metric, *loss, bare)({1, 0.5, 0.2}) ==
        doctest::Approx(PopulationError(*metric, *loss, shipped)({1, 0.5, 0.2})).epsilon(1e-9));
}

TEST_CASE("on very tall data, small changes of the test error match the sum over test rows") {
  const Dataset data = make<Design>("{name: gaussian, d: 3, n: 30000, link: logistic}")->draw({});
  const Model model(view_of(data.train), make<Loss>("logistic"), make<Penalty>("ridge"), {});
  const auto metric = make<Metric>("log_loss");
  const auto error = error_on_rows(model, *metric, view_of(data.train));
  const Vector w = Vector::LinSpaced(4, -1, 0.5);
  const Matrix changes = Vector{{1e-4, 5e-4, 0.3}} * Eigen::RowVector4d(1, -0.5, 0.3, 0.2);
  const ErrorDrops drops = error->drops(w, error->digest(w, changes));
  for (Index k = 0; k < 3; ++k) {
    CHECK(std::abs(drops.drop[k] / (error->at(w) - error->at(w + changes.row(k).transpose())) - 1) < 1e-6);
  }
  CHECK(drops.standard_error[0] / 1e-4 == doctest::Approx(drops.standard_error[2] / 0.3).epsilon(0.1));
}

TEST_CASE("an interpolant stands in only where it is accurate") {
  std::vector<Point3> points;
  points.reserve(3000);
  for (int k = 0; k < 3000; ++k)
    points.push_back({std::sin(k) / 50, std::cos(3 * k) / 50, std::sin(7 * k) / 50});
  for (const double sharpness : {1.0, 500.0}) {
    std::atomic<int> calls = 0;
    const auto function = [&](const Point3& p) {
      return ++calls, std::tanh(sharpness * p[0]) + std::exp(p[1] * p[2]);
    };
    const std::vector<double> values = evaluate_nearby(function, points, 1e-9);
    CHECK((calls < 1500) == (sharpness == 1));
    double worst = 0;
    for (int k = 0; k < 3000; ++k) worst = std::max(worst, std::abs(values[k] - function(points[k])));
    CHECK(worst < 1e-10);
  }
}

}  // namespace ermine::testing
