#include <algorithm>

#include <ermine/numerics/gaussian_mixture.hpp>
#include <ermine/theory/conditional.hpp>

namespace ermine {
namespace {

/// Called with a weight, a position (xi, g2) and a force sigma f.
using RowVisitor = std::function<void(double, Plane, double)>;

void visit_labels(const Limit& limit, double weight, double sigma, double omega, double g2, int order,
                  const RowVisitor& visit) {
  const std::vector<Atom> atoms =
      limit.setting.population.law->atoms(sigma * limit.setting.population.signal * g2, order);
  std::vector<double> labels(atoms.size());
  std::transform(atoms.begin(), atoms.end(), labels.begin(), [](const Atom& atom) { return atom.value; });
  std::vector<double> r(atoms.size());
  std::vector<double> slopes(atoms.size(), omega);
  limit.setting.loss->prox(slopes, labels, square(sigma) * limit.point.v, r);
  limit.setting.loss->slope(r, labels, slopes);
  const Plane position{(omega / sigma - limit.point.m * g2) / limit.point.s, g2};
  for (std::size_t k = 0; k < atoms.size(); ++k) visit(weight * atoms[k].weight, position, -sigma * slopes[k]);
}

/// The law of sigma given the margins, by Bayes' rule.
std::vector<Atom> scale_given(const Limit& limit, const Margins& margins, int order) {
  const auto [m, s, v] = limit.point;
  const double distance = margins.tau ? square(*margins.tau) + square((margins.omega - m * *margins.tau) / s)
                                      : square(margins.omega) / (m * m + s * s);
  std::vector<Atom> sigmas = limit.setting.population.scale.rule(order);
  double highest = -infinity;
  for (Atom& sigma : sigmas) {
    sigma.weight = std::log(sigma.weight) - distance / (2 * square(sigma.value)) -
                   (margins.tau ? 2 : 1) * std::log(sigma.value);
    highest = std::max(highest, sigma.weight);
  }
  double total = 0;
  for (Atom& sigma : sigmas) total += sigma.weight = std::exp(sigma.weight - highest);
  for (Atom& sigma : sigmas) sigma.weight /= total;
  constexpr double least_weight = 1e-13;  // too light to show in any result
  std::erase_if(sigmas, [](const Atom& sigma) { return sigma.weight < least_weight; });
  return sigmas;
}

/// Given g1, g2 is normal with mean m g1 / q and variance s^2 / q.
void visit_rows(const Limit& limit, const Margins& margins, int order, const RowVisitor& visit) {
  const double length = std::hypot(limit.point.m, limit.point.s);
  constexpr int most_scale_order = 12;  // every point of sigma multiplies the work
  for (const Atom& sigma : scale_given(limit, margins, std::min(order, most_scale_order))) {
    if (margins.tau) {
      visit_labels(limit, sigma.weight, sigma.value, margins.omega, *margins.tau / sigma.value, 2 * order,
                   visit);
      continue;
    }
    const double centre = limit.point.m * margins.omega / sigma.value / square(length);
    const double spread = limit.point.s / length;
    std::vector<double> inner{-4, -2, 0, 2, 4};  // panel edges, in standard deviations
    for (const double jump : limit.setting.population.law->jumps()) {
      inner.push_back((jump / (sigma.value * limit.setting.population.signal) - centre) / spread);
    }
    const std::vector<double> edges = panel_edges(-normal_reach, normal_reach, inner);
    for (std::size_t k = 1; k < edges.size(); ++k) {
      const double width = edges[k] - edges[k - 1];
      for (const Atom& node : legendre_rule(order)) {
        const double g = edges[k - 1] + width * node.value;
        visit_labels(limit, sigma.weight * width * node.weight * normal_density(g), sigma.value, margins.omega,
                     centre + spread * g, order, visit);
      }
    }
  }
}

ConditionalLaws laws_at_order(const Limit& limit, const Margins& margins, int order) {
  // Where the label or sigma is continuous, the rule's points stand for a spread of forces, not for point
  // masses.
  const Population& population = limit.setting.population;
  constexpr double relative_variance = 1e-6;  // a spread of a thousandth of the force
  const double blur =
      population.law->labels() == Labels::real || !population.scale.parts.empty() ? relative_variance : 0;
  GaussianMixture influence(limit.map.offset);
  GaussianMixture root_dfbeta(0);
  visit_rows(limit, margins, order, [&](double weight, Plane g, double u) {
    influence.add(weight, limit.map.mean(g, u), u * u * limit.map.variance);
    root_dfbeta.add(weight, std::sqrt(limit.map.v2) * u, blur * limit.map.v2 * u * u);
  });
  influence.finish();
  root_dfbeta.finish();
  constexpr double table_tolerance = 5e-5;  // in probability; far finer than a figure or a sample can show
  return {influence.tabulate(table_tolerance), root_dfbeta.tabulate_square(table_tolerance)};
}

}  // namespace

ConditionalMeans means_given(const Limit& limit, const Margins& margins) {
  ConditionalMeans means{0, 0};
  constexpr int order = 16;  // points in a panel; a mean is smooth, so it needs fewer than a law
  visit_rows(limit, margins, order, [&](double weight, Plane g, double u) {
    means.influence += weight * limit.map.mean(g, u);
    means.dfbeta += weight * limit.map.v2 * u * u;
  });
  return means;
}

ConditionalLaws laws_given(const Limit& limit, const Margins& margins) {
  // Points in a panel. The gap between the two orders' laws estimates the rougher one's error, and so is a
  // cautious estimate of the finer one's.
  constexpr int fine_order = 32;
  ConditionalLaws laws = laws_at_order(limit, margins, fine_order);
  constexpr int rough_order = 20;
  const ConditionalLaws rougher = laws_at_order(limit, margins, rough_order);
  for (const auto member : {&ConditionalLaws::influence, &ConditionalLaws::dfbeta}) {
    TabulatedLaw& law = laws.*member;
    double gap = 0;
    for (const double x : law.x) gap = std::max(gap, std::abs(law.at(x) - (rougher.*member).at(x)));
    law.accuracy += gap;
  }
  return laws;
}

}  // namespace ermine
