#include <algorithm>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <ermine/base/vector_math.hpp>
#include <ermine/model/distribution.hpp>

namespace ermine {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

Distribution::Part gaussian_part(double weight, double sd) {
  return {weight, [sd](double g) { return sd * g; }};
}

Distribution student(double dof, double scale) {
  const auto from_normal = [dof, scale](double g) {
    const boost::math::students_t_distribution<double, InDouble> law(dof);
    return std::copysign(scale * quantile(law, normal_cdf(-std::abs(g))), g);
  };
  return {{}, {{1, from_normal}}, dof > 2 ? scale * scale * dof / (dof - 2) : infinity, dof};
}

/// sigma^2 = scale / Gamma(shape). With shape = scale = k / 2 the rows are multivariate t with k degrees of
/// freedom.
Distribution inverse_gamma_root(double shape, double scale) {
  const auto from_normal = [shape, scale](double g) {
    const double tail = normal_cdf(-std::abs(g));
    return std::sqrt(scale / (g > 0 ? boost::math::gamma_p_inv(shape, tail, InDouble())
                                    : boost::math::gamma_q_inv(shape, tail, InDouble())));
  };
  return {{}, {{1, from_normal}}, scale / (shape - 1), 2 * shape};
}

Distribution discrete_scale(Params& scale) {
  const auto values = scale.reals("values", {1}, positive, "the values of sigma");
  const std::vector<double> equal(values.size(), 1 / static_cast<double>(values.size()));
  const auto shares = scale.reals("probabilities", equal, probability, "their probabilities");
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  constexpr double sum_tolerance = 1e-6;  // allows for probabilities that were typed with seven digits
  if (shares.size() != values.size() || std::abs(total - 1) > sum_tolerance) {
    scale.refuse("probabilities", "the probabilities do not match the values",
                 "Give one for each value, adding up to 1");
  }
  Distribution law;
  for (std::size_t k = 0; k < values.size(); ++k) {
    law.points.push_back({values[k], shares[k] / total});
    law.mean_square += square(values[k]) * shares[k] / total;
  }
  return law;
}

}  // namespace

Distribution Distribution::gaussian(double sd) {
  return sd == 0 ? constant(0) : Distribution{{}, {gaussian_part(1, sd)}, sd * sd};
}

double Distribution::sample(double normal) const {
  if (points.empty() && parts.size() == 1) return parts[0].from_normal(normal);
  double share = normal_cdf(normal);
  for (const Atom& point : points) {
    if (share < point.weight) return point.value;
    share -= point.weight;
  }
  for (const Part& part : parts) {
    if (share < part.weight || &part == &parts.back()) {
      return part.from_normal(normal_quantile(std::clamp(share / part.weight, epsilon, 1 - epsilon)));
    }
    share -= part.weight;
  }
  return points.back().value;
}

std::vector<Atom> Distribution::rule(int order) const {
  // Panel edges in standard deviations, close enough for a low order to follow the normal density.
  const std::vector<double> edges{-normal_reach, -5, -2.5, 0, 2.5, 5, normal_reach};
  std::vector<Atom> atoms = points;
  for (const Part& part : parts) {
    std::vector<Atom> own;
    double mass = 0;
    for (std::size_t k = 1; k < edges.size(); ++k) {
      const double width = edges[k] - edges[k - 1];
      for (const Atom& node : legendre_rule(order)) {
        const double g = edges[k - 1] + width * node.value;
        own.push_back({part.from_normal(g), width * node.weight * normal_density(g)});
        mass += own.back().weight;
      }
    }
    for (const Atom& atom : own) atoms.push_back({atom.value, atom.weight * part.weight / mass});
  }
  std::erase_if(atoms, [](const Atom& atom) { return atom.weight == 0; });
  return atoms;
}

Distribution read_noise(Params& noise) {
  const std::string name = noise.name();
  if (name == "gaussian") {
    return Distribution::gaussian(noise.real("sd", 1, non_negative, "standard deviation"));
  }
  if (name == "student" || name == "cauchy") {
    const double dof = name == "cauchy" ? 1 : noise.real("dof", required, {1, infinity}, "degrees of freedom");
    return student(dof, noise.real("scale", 1, positive, "multiplies the standard law"));
  }
  if (name == "contaminated") {
    const double share = noise.real("probability", 0.1, {0, 1, true}, "share of outliers");
    const double sd = noise.real("sd", 1, positive, "standard deviation of the other rows' noise");
    const double wide = noise.real("outlier_sd", 10, positive, "standard deviation of the outliers' noise");
    return {{},
            {gaussian_part(1 - share, sd), gaussian_part(share, wide)},
            (1 - share) * sd * sd + share * wide * wide};
  }
  return Distribution::constant(0);
}

Distribution read_scale(Params& design) {
  Params& scale =
      design.section("scale", "inverse_gamma", {"discrete", "inverse_gamma", "student", "lognormal"},
                     "law of sigma, which multiplies a whole row");
  if (scale.name() == "discrete") return discrete_scale(scale);
  if (scale.name() == "lognormal") {
    const double sd = scale.real("sd", 0.5, {0, 2, true}, "standard deviation of log sigma; E sigma^2 is 1");
    return {{}, {{1, [sd](double g) { return std::exp(sd * g - sd * sd); }}}, 1};
  }
  if (scale.name() == "student") {
    const double dof = scale.real("dof", required, {2, infinity, true}, "the rows are multivariate t");
    return inverse_gamma_root(dof / 2, dof / 2);
  }
  const double shape = scale.real("shape", 3, {1, infinity, true}, "shape of the law of sigma^2");
  return inverse_gamma_root(shape,
                            scale.real("scale", shape - 1, positive, "its scale; shape - 1 gives mean 1"));
}

}  // namespace ermine
