#include <algorithm>

#include <ermine/base/parallel.hpp>
#include <ermine/model/population_error.hpp>
#include <ermine/theory/slices.hpp>

namespace ermine {
namespace {
/// About the mass that `normal_reach` leaves out anyway.
constexpr double negligible_weight = 1e-17;

}  // namespace

SliceRule::SliceRule(const TheorySetting& setting, int order)
    : setting_(setting), sigmas_(setting.population.scale.rule(order)) {
  if (depends_on_residual([&](In z, In y, Out result) { setting.loss->slope(z, y, result); })) {
    noise_ = setting.population.law->additive_noise();
  }
  // Below the finest tolerance, and each point costs a whole strand.
  constexpr double least_scale_weight = 1e-14;
  std::erase_if(sigmas_, [](const Atom& sigma) { return sigma.weight < least_scale_weight; });
  for (const Atom& sigma : sigmas_) {
    if (noise_ == nullptr) {
      strands_.push_back({sigma, nullptr});
      continue;
    }
    for (const Distribution::Part& part : noise_->parts)
      strands_.push_back({{sigma.value, sigma.weight * part.weight}, &part});
  }
}

Slice SliceRule::residual_slice(const FixedPoint& point, double weight, double sigma, double noise) const {
  const double bias = point.m - setting_.population.signal;
  const double distance = std::hypot(point.s, bias);
  const Plane along{point.s / distance, bias / distance};
  return {weight, sigma, noise, 0, sigma * distance, 0, along, {-along[1], along[0]}};
}

void SliceRule::add_slices(const Strand& strand, const FixedPoint& point, Atom g, int order,
                           std::vector<Slice>& slices) const {
  const double sigma = strand.sigma.value;
  const double weight = strand.sigma.weight * g.weight * normal_density(g.value);
  if (strand.noise != nullptr) {
    const double noise = std::clamp(strand.noise->from_normal(g.value), -largest_noise, largest_noise);
    return slices.push_back(residual_slice(point, weight, sigma, noise));
  }
  if (weight < negligible_weight) return;
  for (const Atom& y : setting_.population.law->atoms(sigma * setting_.population.signal * g.value, order)) {
    if (weight * y.weight < negligible_weight) continue;
    slices.push_back({weight * y.weight,
                      sigma,
                      y.value,
                      sigma * point.m * g.value,
                      sigma * point.s,
                      g.value,
                      {1, 0},
                      {0, 0}});
  }
}

std::vector<double> SliceRule::first_edges(const Strand& strand, const FixedPoint& point) const {
  // Measured in standard deviations: the bulk and the tails get panels of their own.
  constexpr double tail_start = 3.5;
  std::vector<double> edges{-tail_start, 0, tail_start};
  if (strand.noise == nullptr) {
    for (const double jump : setting_.population.law->jumps())
      edges.push_back(jump / (strand.sigma.value * setting_.population.signal));
    // Where w is nearly parallel to beta, all that happens may happen in a narrow band around g2 = 0.
    constexpr int band_spreads = 4;  // the prediction's spread, plus the loss's own scale, so many times
    const double band = band_spreads * (point.s + 1 / strand.sigma.value) / std::abs(point.m);
    if (band < 1) edges.insert(edges.end(), {-band, band});
  }
  const double reach =
      strand.noise != nullptr && std::isfinite(noise_->tail_index) ? noise_reach : normal_reach;
  return panel_edges(-reach, reach, edges);
}

void SliceRule::adapt(const FixedPoint& point, double tolerance) {
  constexpr Index outputs = 4;
  parallel_for(std::ssize(strands_), [&](Index k) {
    Strand& strand = strands_[k];
    std::vector<Slice> slices;
    std::vector<Node> nodes;
    const auto integrands = [&](In points, Out values) {
      std::fill(values.begin(), values.end(), 0);
      for (std::size_t p = 0; p < points.size(); ++p) {
        slices.clear();
        nodes.clear();
        // These integrals only place the panels, so modest orders serve.
        constexpr int label_order = 8;
        add_slices(strand, point, {points[p], 1}, label_order, slices);
        constexpr int node_order = 10;
        // The inner rule must be finer, or its error would look like roughness of the outer integrand.
        constexpr int inner_margin = 30;
        for (const Slice& slice : slices)
          add_nodes(*setting_.loss, slice, point.v, node_order, tolerance / inner_margin, nodes);
        for (const Node& node : nodes) {
          values[p * outputs] += node.weight * (1 + square(points[p]));
          values[p * outputs + 1] += node.weight * square(node.f);
          values[p * outputs + 3] += node.weight * square(square(node.f));
          values[p * outputs + 2] += node.weight * node.c / (1 + square(strand.sigma.value) * point.v * node.c);
        }
      }
    };
    // A light strand needs fewer digits of its own. One with at least an even share of the weight gets the full
    // tolerance.
    constexpr double loosest_tolerance = 1e-3;
    constexpr int usual_strands = 30;
    const double relaxed =
        std::min(loosest_tolerance, tolerance / std::min(1.0, usual_strands * strand.sigma.weight));
    strand.edges = integrate(integrands, outputs, first_edges(strand, point), relaxed).edges;
  });
}

std::vector<Slice> SliceRule::slices(const FixedPoint& point, int order, int pieces) const {
  std::vector<Slice> all;
  for (const Strand& strand : strands_) {
    for (std::size_t k = 1; k < strand.edges.size(); ++k) {
      const double width = (strand.edges[k] - strand.edges[k - 1]) / pieces;
      for (int piece = 0; piece < pieces; ++piece) {
        for (const Atom& node : legendre_rule(order)) {
          add_slices(strand, point, {strand.edges[k - 1] + width * (piece + node.value), width * node.weight},
                     order, all);
        }
      }
    }
  }
  if (noise_ == nullptr) return all;
  for (const Atom& sigma : sigmas_) {
    for (const Atom& noise : noise_->points)
      all.push_back(residual_slice(point, sigma.weight * noise.weight, sigma.value, noise.value));
  }
  return all;
}

}  // namespace ermine
