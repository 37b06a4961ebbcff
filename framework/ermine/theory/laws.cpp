#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/numerics/gaussian_mixture.hpp>
#include <ermine/theory/laws.hpp>

namespace ermine {
namespace {

/// Errors in probability: of a table's straight lines, and of a whole law. The first is a tenth of the second,
/// to leave room for the cells' error.
constexpr double line_tolerance = 1e-4;
constexpr double wanted_accuracy = 1e-3;
/// Points in each panel of the slices.
constexpr int slice_order = 8;
/// A uniform law's variance is its squared width over this.
constexpr int uniform_variance_divisor = 12;

/// Cells of eta, narrower where the mass is.
struct Cells {
  std::vector<double> edges;
  std::vector<double> masses;
  std::vector<double> centres;  ///< of mass

  explicit Cells(std::vector<double> places) : edges(std::move(places)) {
    for (std::size_t k = 1; k < edges.size(); ++k) {
      masses.push_back(normal_cdf(edges[k]) - normal_cdf(edges[k - 1]));
      const double centre = (normal_density(edges[k - 1]) - normal_density(edges[k])) / masses.back();
      centres.push_back(centre > edges[k - 1] && centre < edges[k] ? centre : edges[k]);
    }
  }

  static Cells graded(Index count) {
    std::vector<double> places;
    // The edges are 1.6 sinh(t) for t from -2 to 2. They reach 5.8 standard deviations, beyond which lies a
    // mass of 7e-9, and the outer cells are about four times as wide as the middle ones.
    constexpr double edge_scale = 1.6;
    constexpr double t_range = 4.0;
    constexpr int t_end = 2;
    for (Index k = 0; k <= count; ++k)
      places.push_back(edge_scale *
                       std::sinh(t_range * static_cast<double>(k) / static_cast<double>(count) - t_end));
    return Cells(places);
  }
};

/// Cook's distance is (u times this)^2: sum_j (x_j.change)^2 is u^2 ((V1 - lambda V2) / c + sigma^2 V1^2).
double cook_factor(const Limit& limit, double sigma, double mean_square_force, double curvature) {
  const double of_others = (limit.point.v - limit.setting.lambda * limit.map.v2) / curvature;
  return curvature * std::sqrt((of_others + square(sigma * limit.point.v)) / mean_square_force);
}

/// Within a cell, each quantity is spread as if it were linear in eta, and so becomes one normal component.
struct Mixtures {
  GaussianMixture influence;
  GaussianMixture root_dfbeta{0};
  GaussianMixture root_cook{0};

  Mixtures(const Limit& limit, int level, const std::function<double(double)>& to_root_cook)
      : influence(limit.map.offset) {
    const std::vector<Slice> slices = limit.solved.rule.slices(limit.point, slice_order, 1 << level);
    // The slices that carry real weight share a budget of cells. Where they are many, their errors average out,
    // so each needs fewer.
    constexpr double heavy_weight = 1e-4;
    const auto heavy = std::count_if(slices.begin(), slices.end(),
                                     [](const Slice& slice) { return slice.weight > heavy_weight; });
    constexpr int fewest_cells = 24;
    constexpr int cell_budget = 2000;
    const Index count = std::max<Index>(fewest_cells, cell_budget / std::max<Index>(heavy, 1)) << level;
    const Cells fine = Cells::graded(count);
    constexpr int crude_ratio = 3;
    const Cells crude = Cells::graded(count / crude_ratio);
    for (const Slice& slice : slices) {
      check_interrupt();
      // A slice's error in probability is at most its weight. So light slices get crude cells, and the lightest
      // none.
      constexpr double negligible_slice = 1e-9;
      constexpr double light_slice = 1e-5;
      if (slice.weight > negligible_slice)
        add(limit, slice, slice.weight > light_slice ? fine : crude,
            to_root_cook ? to_root_cook(slice.sigma) : 0);
    }
    for (GaussianMixture* mixture : {&influence, &root_dfbeta, &root_cook}) mixture->finish();
  }

  void add(const Limit& limit, const Slice& slice, const Cells& plain, double cook_scale) {
    const Loss& loss = *limit.setting.loss;
    const double step = square(slice.sigma) * limit.point.v;
    std::vector<double> kinks = loss.kinks(slice.label);
    std::optional<Cells> cut;
    if (!kinks.empty()) {
      std::vector<double> slopes(kinks.size());
      loss.slope(kinks, std::vector<double>(kinks.size(), slice.label), slopes);
      for (std::size_t k = 0; k < kinks.size(); ++k)
        kinks[k] = (kinks[k] + step * slopes[k] - slice.centre) / slice.spread;
      kinks.insert(kinks.end(), plain.edges.begin(), plain.edges.end());
      cut.emplace(panel_edges(plain.edges.front(), plain.edges.back(), kinks));
    }
    const Cells& cells = cut ? *cut : plain;
    // The edges, then the centres.
    const std::size_t count = cells.masses.size();
    std::vector<double> etas = cells.edges;
    etas.insert(etas.end(), cells.centres.begin(), cells.centres.end());
    const std::vector<double> labels(etas.size(), slice.label);
    std::vector<double> forces(etas.size());
    std::vector<double> r(etas.size());
    std::transform(etas.begin(), etas.end(), forces.begin(),
                   [&](double eta) { return slice.centre + slice.spread * eta; });
    loss.prox(forces, labels, step, r);
    loss.slope(r, labels, forces);
    for (double& force : forces) force *= -slice.sigma;

    const auto influence_at = [&](std::size_t k) {
      return limit.map.mean(position(slice, etas[k]), forces[k]);
    };
    const double variance = limit.map.variance_in(slice);
    for (std::size_t k = 0; k < count; ++k) {
      const double weight = slice.weight * cells.masses[k];
      const double u = forces[count + 1 + k];
      const bool flat = u == forces[k] || u == forces[k + 1];  // an edge on a kink may be off by rounding
      const double spread = flat ? 0 : square(forces[k + 1] - forces[k]) / uniform_variance_divisor;
      root_dfbeta.add(weight, std::sqrt(limit.map.v2) * u, limit.map.v2 * spread);
      if (cook_scale > 0) root_cook.add(weight, cook_scale * u, square(cook_scale) * spread);
      if (limit.map.variance < 0) continue;
      const double low = influence_at(k);
      const double high = influence_at(k + 1);
      const double middle = influence_at(count + 1 + k);
      if (flat && u == 0) {
        influence.add(weight, middle, 0);
      } else {
        influence.add(weight, middle + limit.map.curvature * spread,
                      (u * u + spread) * variance + square(high - low) / uniform_variance_divisor);
      }
    }
  }
};

/// The largest gap between a table and a rougher distribution function, at some of the table's quantiles.
double largest_gap(const TabulatedLaw& law, const std::function<double(double)>& rougher) {
  double gap = 0;
  constexpr int stride = 4;  // the gap varies slowly, and each point costs a sum over the mixture
  for (std::size_t k = 0; k < law.x.size(); k += stride)
    gap = std::max(gap, std::abs(law.at(law.x[k]) - rougher(law.x[k])));
  return gap;
}

}  // namespace

LimitLaws limit_laws(const Limit& limit) {
  LimitLaws laws;
  std::function<double(double)> to_root_cook;
  if (is_quadratic(*limit.setting.loss) && limit.setting.population.law->labels() != Labels::binary) {
    const Measure& measure = limit.solved.fine;
    const double power = measure.mean([](const Slice&, const Node& node) { return square(node.f); });
    const double curvature = measure.mean([](const Slice&, const Node& node) { return node.c; });
    to_root_cook = [&limit, power, curvature](double sigma) {
      return cook_factor(limit, sigma, power, curvature);
    };
    laws.cook_mean = measure.mean([&](const Slice& slice, const Node& node) {
      return square(to_root_cook(slice.sigma) * slice.sigma * node.f);
    });
  }
  Mixtures rougher(limit, 0, to_root_cook);
  for (int level = 1;; ++level) {
    Mixtures finer(limit, level, to_root_cook);
    const auto squared = [&](GaussianMixture Mixtures::*root) {
      TabulatedLaw law = (finer.*root).tabulate_square(line_tolerance);
      law.accuracy += largest_gap(law, [&](double x) {
        return (rougher.*root).cdf(std::sqrt(x)) - (rougher.*root).cdf(-std::sqrt(x), true);
      });
      return law;
    };
    laws.dfbeta = squared(&Mixtures::root_dfbeta);
    if (to_root_cook) laws.cook = squared(&Mixtures::root_cook);
    if (limit.map.variance >= 0) {
      laws.influence = finer.influence.tabulate(line_tolerance);
      laws.influence.accuracy +=
          largest_gap(laws.influence, [&](double x) { return rougher.influence.cdf(x); });
      laws.harmful_share = 1 - finer.influence.cdf(0);
    }
    // Each level doubles the slices and the cells. These limits bound the time; a law that stops short reports
    // the accuracy that it reached.
    constexpr int most_work = 60000;
    const bool costly = limit.solved.rule.slices(limit.point, slice_order).size() << (2 * level) > most_work;
    constexpr int last_level = 4;
    if (std::max(laws.influence.accuracy, laws.dfbeta.accuracy) < wanted_accuracy || level == last_level ||
        costly)
      return laws;
    rougher = std::move(finer);
  }
}

}  // namespace ermine
