#include <algorithm>

#include <ermine/theory/slices.hpp>

namespace ermine {
namespace {

constexpr int highest_order = 32;  // the size of the scratch arrays

class PanelMaker {
 public:
  PanelMaker(const Loss& loss, const Slice& slice, double v, int order, double tolerance,
             std::vector<Node>& nodes)
      : loss_(loss),
        slice_(slice),
        step_(square(slice.sigma) * v),
        rule_(legendre_rule(order)),
        tolerance_(tolerance),
        nodes_(nodes) {
    labels_.fill(slice.label);
  }

  void run() {
    // Measured in standard deviations: the bulk and the tails get panels of their own.
    constexpr double tail_start = 3.5;
    constexpr std::array<double, 5> etas{-normal_reach, -tail_start, 0, tail_start, normal_reach};
    std::array<double, etas.size()> omega{};
    std::array<double, etas.size()> r{};
    std::transform(etas.begin(), etas.end(), omega.begin(),
                   [&](double eta) { return slice_.centre + slice_.spread * eta; });
    loss_.prox(omega, In(labels_).first(r.size()), step_, r);
    std::vector<double> inner = loss_.kinks(slice_.label);
    inner.insert(inner.end(), r.begin(), r.end());
    const std::vector<double> edges = panel_edges(r.front(), r.back(), inner);
    if (edges.size() < 2) return;
    Edge low = edge_at(edges[0]);
    slope_size_ = std::abs(low.slope) + std::abs(edge_at(edges.back()).slope);
    for (std::size_t k = 1; k < edges.size(); ++k) {
      const Edge high = edge_at(edges[k]);
      panel(std::exchange(low, high), high, infinity);
    }
  }

 private:
  struct Edge {
    double r;
    double slope;
    double eta;
  };

  [[nodiscard]] double eta_of(double r, double slope) const {
    return (r - slice_.centre + step_ * slope) / slice_.spread;
  }

  [[nodiscard]] Edge edge_at(double r) const {
    double slope = 0;
    loss_.slope({&r, 1}, In(labels_).first(1), {&slope, 1});
    return {r, slope, eta_of(r, slope)};
  }

  void panel(const Edge& low, const Edge& high, double parent_error) {
    const double mass =
        low.eta > 0 ? normal_cdf(-low.eta) - normal_cdf(-high.eta) : normal_cdf(high.eta) - normal_cdf(low.eta);
    if (!(mass > 0)) return;
    const std::size_t count = rule_.size();
    const double width = high.r - low.r;
    for (std::size_t k = 0; k < count; ++k) r_[k] = low.r + width * rule_[k].value;
    loss_.slope(In(r_).first(count), In(labels_).first(count), Out(slopes_).first(count));
    loss_.curvature(In(r_).first(count), In(labels_).first(count), Out(curvatures_).first(count));
    for (std::size_t k = 0; k < count; ++k) etas_[k] = eta_of(r_[k], slopes_[k]);
    pointwise(In(etas_).first(count), In(curvatures_).first(count), Out(weights_).first(count),
              [step = step_](double eta, double c) { return normal_density(eta) * (1 + step * c); });
    double found_mass = 0;
    double found_rise = 0;
    for (std::size_t k = 0; k < count; ++k) {
      found_mass += weights_[k] *= width * rule_[k].weight / slice_.spread;
      found_rise += width * rule_[k].weight * curvatures_[k];
    }
    // Two integrals over the panel are known exactly: its normal mass, and the curvature's, which is the
    // slope's rise. The rule's errors on them stand for its error on the other integrands.
    const double rise = high.slope - low.slope;
    constexpr double least_rise = 1e-3;   // of the slope's size; a smaller rise is not worth relative accuracy
    constexpr double tiny_rise = 1e-300;  // avoids 0 / 0
    const double error = std::abs(found_mass - mass) +
                         mass * std::abs(found_rise - rise) / (rise + least_rise * slope_size_ + tiny_rise);
    // Halving no longer helps once what is left is rounding, or the noise of a numerical curvature.
    constexpr double small_error = 1e-8;
    constexpr int least_gain = 4;  // on a smooth integrand, a halving gains far more
    const bool stuck = error < small_error && error > parent_error / least_gain;
    constexpr int most_halvings = 100;  // for each slice; bounds the work at an undeclared kink
    if (error > tolerance_ && !stuck && ++halvings_ < most_halvings) {
      const Edge middle = edge_at(low.r + width / 2);
      panel(low, middle, error);
      return panel(middle, high, error);
    }
    for (std::size_t k = 0; k < count && found_mass > 0; ++k) {
      nodes_.push_back(
          {slice_.weight * weights_[k] * mass / found_mass, etas_[k], -slopes_[k], curvatures_[k]});
    }
  }

  using Scratch = std::array<double, highest_order>;
  const Loss& loss_;
  const Slice& slice_;
  double step_;
  const std::vector<Atom>& rule_;
  double tolerance_;
  std::vector<Node>& nodes_;
  double slope_size_ = 0;
  int halvings_ = 0;
  Scratch labels_;
  Scratch r_;
  Scratch slopes_;
  Scratch curvatures_;
  Scratch etas_;
  Scratch weights_;
};

}  // namespace

void add_nodes(const Loss& loss, const Slice& slice, double v, int order, double tolerance,
               std::vector<Node>& nodes) {
  // One with at least an even share of the weight gets the full tolerance.
  constexpr double usual_slices = 1e3;
  constexpr double least_strictness = 1e-3;  // and no slice loses more than three digits
  // A light slice needs fewer digits of its own.
  const double relaxed = tolerance / std::clamp(usual_slices * slice.weight, least_strictness, 1.0);
  PanelMaker(loss, slice, v, std::min(order, highest_order), relaxed, nodes).run();
}

}  // namespace ermine
