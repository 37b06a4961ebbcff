#include <numbers>

#include "support/fixtures.hpp"
#include <ermine/base/parallel.hpp>
#include <ermine/output/json.hpp>
#include <ermine/theory/conditional.hpp>
#include <ermine/theory/laws.hpp>

namespace ermine::testing {
namespace {

struct Case {
  std::string loss;
  std::string design;  ///< its name and keys, without a size
  std::string metric;

  [[nodiscard]] std::shared_ptr<const Limit> at(double alpha, double lambda,
                                                Equations equations = Equations::corrected) const {
    const auto own = make<Metric>(metric);
    const Population population = make<Design>("{alpha: 1, name: " + design + "}")->population().value();
    return {new Limit({make<Loss>(loss), population, alpha, lambda}, *own, equations),
            [own](const Limit* limit) { delete limit; }};
  }
};

const Case sign_labels{"logistic", "gaussian", "misclassification"};

Case linear(const std::string& loss, const std::string& noise) {
  return {loss, "gaussian, link: linear, noise: " + noise, "mse"};
}

double relative_gap(const Eigen::Matrix2d& found, const Eigen::Matrix2d& wanted) {
  return (found - wanted).cwiseAbs().maxCoeff() / wanted.cwiseAbs().maxCoeff();
}

void check_reference(const Limit& limit, const Value& wanted) {
  const auto close = [](double found, const Value& value) {
    CHECK(std::abs(found - value.number) <= 1e-6 * std::abs(value.number) + 1e-9);
  };
  const Eigen::Vector2d kappa = limit.resolvent.basis().transpose() * limit.origin.kappa;
  const std::map<std::string, Eigen::Matrix2d> forms{
      {"Q0", Eigen::Matrix2d::Identity()}, {"Q1", limit.origin.first.q}, {"Q2", limit.origin.second.q}};
  const std::map<std::string, double> numbers{{"V1", limit.point.v},
                                              {"V2", limit.map.v2},
                                              {"test_error", limit.test_error},
                                              {"influence_mean", limit.moments.influence_mean},
                                              {"influence_sd", limit.moments.influence_sd},
                                              {"dfbeta_mean", limit.moments.dfbeta_mean}};
  for (const Value& item : wanted.items) {
    INFO(item.key);
    if (item.is_scalar()) close(numbers.at(item.key), item);
    for (Index k = 0; k < std::ssize(item.items) && item.key != "published"; ++k) {
      const Value& part = item.items[k];
      if (item.is_map()) close(means_given(limit, {std::stod(part.key)}).influence, part);
      if (item.key == "kappa") close(kappa[k], part);
      for (Index j = 0; j < std::ssize(part.items); ++j)
        close(limit.resolvent.in_w_beta(forms.at(item.key))(k, j), part.items[j]);
    }
  }
}

/// The worst of the exact identities, and the accuracy that the theory reports.
std::pair<double, double> identity_error(const Case& setting, double alpha, double lambda) {
  const auto here = setting.at(alpha, lambda);
  double in_m = 0;
  double in_q = 0;
  double in_alpha = 0;
  // Fourth-order differences: at alpha = 1 and a weak penalty, the error peaks too sharply for second-order
  // ones.
  constexpr double step = 2e-4;
  for (const auto& [k, weight] : {std::pair{1, 2.0 / 3}, {-1, -2.0 / 3}, {2, -1.0 / 12}, {-2, 1.0 / 12}}) {
    const FixedPoint point = setting.at(alpha, lambda * (1 + k * step))->point;
    in_m -= weight * (point.m - here->point.m) / (step * lambda);
    in_q -= weight * (square(point.m) + square(point.s)) / (2 * step * lambda);
    in_alpha += weight * setting.at(alpha * (1 + k * step), lambda)->test_error / step;
  }
  const Eigen::Matrix2d q1 = here->resolvent.in_w_beta(here->origin.first.q);
  const Eigen::Matrix2d q2 = here->resolvent.in_w_beta(here->origin.second.q);
  const LimitMoments& moments = here->moments;
  return {std::max({relative_gap(q1, Eigen::Matrix2d{{in_q, in_m}, {in_m, q1(1, 1)}}),
                    relative_gap(q2, q2.transpose()),
                    std::abs(moments.influence_mean - in_alpha) /
                        (std::abs(moments.influence_mean) + moments.influence_sd)}),
          here->accuracy};
}

double chi_square_cdf(double x) { return x > 0 ? 2 * normal_cdf(std::sqrt(x)) - 1 : 0; }

double gap_from(const TabulatedLaw& law, const std::function<double(double)>& cdf) {
  double gap = 0;
  for (const double x : law.x) gap = std::max(gap, std::abs(law.at(x) - cdf(x)));
  return gap;
}

}  // namespace

TEST_CASE("the theory reproduces the reference values" * needs_real_data({"reference/theory.json"})) {
  const std::string path = real_data("reference/theory.json");
  const std::vector<std::tuple<Case, double, double>> settings{
      {sign_labels, 2, 0.05},
      {sign_labels, 0.05, 0.05},
      {sign_labels, 2, 0.005},
      {{"logistic", "gaussian, noise: {name: flip, probability: 0.1}", "misclassification"}, 4, 0.01},
      {{"logistic", "elliptical, scale: {name: discrete, values: [0.5, 1.5], probabilities: [0.6, 0.4]}",
        "misclassification"},
       2,
       0.05},
      {linear("square", "{name: gaussian, sd: 0.35}"), 1, 0.1},
      {linear("{name: pseudo_huber, delta: 0.5}", "{name: gaussian, sd: 0.5}"), 2, 0.1}};
  const Value reference = read_json_file(path);
  REQUIRE(reference.items.size() == settings.size());
  for (std::size_t k = 0; k < settings.size(); ++k) {
    const auto& [setting, alpha, lambda] = settings[k];
    const Value& wanted = reference.items[k];
    INFO(wanted.key);
    check_reference(*setting.at(alpha, lambda), wanted);
    if (const Value* published = wanted.find("published"))
      check_reference(*setting.at(alpha, lambda, Equations::published), *published);
  }
}

TEST_CASE("with no penalty it gives the classical constants") {
  for (const auto& [noise, r, c] :
       {std::tuple{"gaussian", 0.681213, 0.587636}, {"cauchy", 1.459517, 1.048100}}) {
    const FixedPoint point = linear("huber", noise).at(1 / 0.3, 0)->point;
    CHECK(std::abs(point.s - r) < 1e-6);
    CHECK(std::abs(point.v - c) < 1e-6);
  }
  const Case logistic{"logistic", "gaussian, link: logistic, beta: {norm: 2.23606797749979}",
                      "misclassification"};
  const auto limit = logistic.at(10, 0);
  CHECK(std::abs(limit->point.m / std::sqrt(5) - 1.1678) < 1e-4);
  CHECK(std::abs(limit->point.s * std::sqrt(10) - 3.3466) < 1e-4);
  CHECK(std::abs(limit->point.v - 0.9605) < 1e-4);
  CHECK(std::abs(separation_threshold(limit->setting.population) - 0.3256) < 1e-4);
  CHECK(logistic.at(1 / 0.32, 0)->point.s > 5);
  CHECK_THROWS_AS((void)logistic.at(1 / 0.33, 0), ComputeError);
}

TEST_CASE("the exact identities hold for every loss") {
  const std::vector<Case> cases{
      sign_labels,
      {"squared_hinge", "gaussian", "misclassification"},
      {"logistic", "gaussian, link: logistic", "log_loss"},
      linear("square", "{name: gaussian, sd: 0.5}"),
      linear("huber", "{name: gaussian, sd: 0.5}"),
      linear("huber", "cauchy"),
      linear("pseudo_huber", "{name: student, dof: 3}"),
      linear("one_sided_logistic", "{name: gaussian, sd: 0.5}"),
      {"poisson", "gaussian, link: poisson", "loss"},
      {"huber", "elliptical, link: linear, noise: contaminated, scale: {name: discrete, values: [0.5, 2]}",
       "mae"}};
  std::vector<std::tuple<Case, double, double>> points;
  for (const Case& setting : cases) {
    for (const double alpha :
         full_size() ? std::vector{0.02, 0.2, 1.0, 2.0, 10.0, 100.0, 1000.0} : std::vector{0.02, 2.0, 1000.0}) {
      for (const double lambda :
           full_size() ? std::vector{1e-4, 1e-3, 1e-2, 0.1, 1.0, 100.0} : std::vector{1e-4, 100.0}) {
        points.emplace_back(setting, alpha, lambda);
      }
    }
  }
  points.emplace_back(Case{"logistic", "elliptical", "misclassification"}, 2, 0.01);
  points.emplace_back(linear("square", "none"), 1000, 0.1);
  parallel_for(std::ssize(points), [&](Index k) {
    const Case& setting = std::get<0>(points[k]);
    const std::string name = fmt::format("{}, {}, alpha {}, lambda {}", setting.loss, setting.design,
                                         std::get<1>(points[k]), std::get<2>(points[k]));
    INFO(name);
    std::pair<double, double> errors;
    CHECK_NOTHROW(errors = identity_error(setting, std::get<1>(points[k]), std::get<2>(points[k])));
    CHECK(errors.first < 1e-5);
    CHECK(errors.second < 1e-5);
  });
}

TEST_CASE("exact deletions side with the corrected equations") {
  struct SquaredLength : Metric {
    void error(const Loss& /*loss*/, In z, In y, Out result) const override {
      pointwise(z, y, result, [](double a, double /*label*/) { return a * a; });
    }
  } metric;
  const auto design = make<Design>("{name: gaussian, d: 400, alpha: 2}");
  const TheorySetting setting{make<Loss>("logistic"), design->population().value(), 2, 0.005};
  const double corrected = Limit(setting, metric).moments.influence_mean;
  CHECK(std::abs(corrected - 6.39) < 0.005);
  CHECK(std::abs(Limit(setting, metric, Equations::published).moments.influence_mean + 11.74) < 0.005);
  Vector means(full_size() ? 40 : 10);
  parallel_for(means.size(), [&](Index replicate) {
    const Dataset data = design->draw({1, replicate});
    const Model model({as_matrix(data.train.x), data.train.y}, setting.loss,
                      make<Penalty>("{name: ridge, lambda: 0.005}"), {false, false});
    const AllDeletions found = delete_each(model.problem, LooMethod::exact);
    means[replicate] = 800 * (found.w.squaredNorm() -
                              (found.changes.rowwise() + found.w.transpose()).rowwise().squaredNorm().mean());
  });
  const double standard_error =
      (means.array() - means.mean()).matrix().norm() / static_cast<double>(means.size() - 1);
  MESSAGE("mean influence on q: ", means.mean(), " +- ", standard_error, ", theory ", corrected);
  CHECK(standard_error < 0.3);
  CHECK(std::abs(means.mean() - corrected) < 3 * standard_error);
}

TEST_CASE("the origin, the circle and a contour around the spectrum agree") {
  for (const Case& setting : {sign_labels, linear("huber", "cauchy")}) {
    const auto limit = setting.at(2, 0.05);
    const std::vector<int> orders{0, 1, 2, 5};
    const std::vector<InversePower> circle = limit->resolvent.by_contour(orders);
    CHECK(relative_gap(circle[1].q, limit->origin.first.q) < 1e-9);
    CHECK(relative_gap(circle[2].q, limit->origin.second.q) < 1e-9);
    CHECK(circle[2].v == doctest::Approx(limit->map.v2).epsilon(1e-9));
    // An ellipse in log z around [lambda, lambda + max(c) (1 + alpha^-1/2)^2].
    constexpr int points = 128;
    const double half = std::log(3 / 0.05) / 2;
    std::vector<InversePower> around(orders.size(), {Eigen::Matrix2d::Zero(), 0});
    for (int point = 0; point < points; ++point) {
      const Complex angle(0.5, 2 * std::numbers::pi * (point + 0.5) / points);
      const Complex z = std::exp(std::log(0.05) + half + half * std::cosh(angle));
      const ResolventValue value = limit->resolvent.at(z);
      for (std::size_t k = 0; k < orders.size(); ++k) {
        const Complex factor =
            -std::pow(z, 1 - orders[k]) * half * std::sinh(angle) / static_cast<double>(points);
        around[k].q += (factor * value.omega).real();
        around[k].v += (factor * value.v).real();
      }
    }
    for (std::size_t k = 0; k < orders.size(); ++k) {
      CHECK(relative_gap(around[k].q, circle[k].q) < 1e-7);
      CHECK(around[k].v == doctest::Approx(circle[k].v).epsilon(1e-7));
    }
  }
}

TEST_CASE("the square loss has its closed forms") {
  const auto limit = linear("square", "{name: gaussian, sd: 0.35}").at(0.5, 0.1);
  const auto [m, s, v] = limit->point;
  const double dfbeta = limit->map.v2 / square(1 + v) * (square(1 - m) + s * s + square(0.35));
  const double cook = v * v + v - 0.1 * limit->map.v2;
  const LimitLaws laws = limit_laws(*limit);
  CHECK(limit->moments.dfbeta_mean == doctest::Approx(dfbeta).epsilon(1e-10));
  CHECK(limit->moments.dfbeta_sd == doctest::Approx(std::sqrt(2) * dfbeta).epsilon(1e-10));
  CHECK(laws.cook_mean == doctest::Approx(cook).epsilon(1e-10));
  CHECK(laws.dfbeta.accuracy < 1e-3);
  CHECK(gap_from(laws.dfbeta, [&](double x) { return chi_square_cdf(x / dfbeta); }) < laws.dfbeta.accuracy);
  CHECK(gap_from(laws.cook, [&](double x) { return chi_square_cdf(x / cook); }) < laws.cook.accuracy);

  // The Marchenko-Pastur law, shifted by lambda.
  const Spectrum::Tabulated spectrum = limit->resolvent.spectrum().tabulate();
  CHECK(spectrum.law.at(0.1) == doctest::Approx(0.5));
  CHECK(spectrum.law.at(0.2) == doctest::Approx(0.5));
  CHECK(spectrum.law.cdf.back() == doctest::Approx(1));
  for (std::size_t k = 2; k < spectrum.density.size(); ++k) {
    const double x = spectrum.law.x[k] - 0.1;
    CHECK(std::abs(spectrum.density[k] -
                   std::sqrt(std::max(0.0, 8 - square(x - 3))) / (4 * std::numbers::pi * x)) < 1e-4);
  }

  const double scale = 2 * square(0.5) / std::pow(1.5, 3);
  const TabulatedLaw population = limit_laws(*linear("square", "none").at(1e9, 0.5)).influence;
  for (const double y : {0.01, 0.3, 1.0, 4.0})
    CHECK(std::abs(1 - population.at(-scale * (y - 1)) - chi_square_cdf(y)) < 1e-3);
}

TEST_CASE("the laws have the moments of the theory, and conditioning averages back to them") {
  for (const Case& setting :
       {sign_labels, linear("huber", "cauchy"),
        Case{"squared_hinge", "elliptical, scale: {name: discrete, values: [0.5, 2]}", "misclassification"}}) {
    INFO(setting.loss);
    const auto limit = setting.at(2, 0.05);
    const LimitLaws laws = limit_laws(*limit);
    const auto mean_of = [](const TabulatedLaw& law) {
      double sum = 0;
      for (std::size_t k = 1; k < law.x.size(); ++k)
        sum += (law.cdf[k] - law.cdf[k - 1]) * (law.x[k] + law.x[k - 1]) / 2;
      return sum;
    };
    CHECK(std::abs(mean_of(laws.influence) - limit->moments.influence_mean) <
          2e-3 * limit->moments.influence_sd);
    CHECK(std::abs(mean_of(laws.dfbeta) / limit->moments.dfbeta_mean - 1) < 3e-3);
    double mean = 0;
    double harmful = 0;
    for (const Atom& sigma : limit->setting.population.scale.rule(1)) {
      const double spread = sigma.value * std::hypot(limit->point.m, limit->point.s);
      const auto given_margin = [&](In g, Out values) {
        for (std::size_t k = 0; k < g.size(); ++k) {
          values[2 * k] = normal_density(g[k]) * means_given(*limit, {spread * g[k]}).influence;
          values[2 * k + 1] = normal_density(g[k]) * (1 - laws_given(*limit, {spread * g[k]}).influence.at(0));
        }
      };
      const Integral sums = integrate(given_margin, 2, panel_edges(-6, 6, {-1 / spread, 1 / spread}), 1e-2);
      mean += sigma.weight * sums.values[0];
      harmful += sigma.weight * sums.values[1];
    }
    CHECK(std::abs(mean - limit->moments.influence_mean) < 1e-3 * limit->moments.influence_sd);
    CHECK(std::abs(harmful - laws.harmful_share) < 3e-3);
  }
}

}  // namespace ermine::testing
