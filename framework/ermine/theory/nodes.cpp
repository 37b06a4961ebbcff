#include <algorithm>

#include <ermine/theory/slices.hpp>

namespace ermine {
namespace {

constexpr int highest_order = 32;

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
    constexpr std::array<double, 5> etas{-normal_reach, -3.5, 0, 3.5, normal_reach};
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
    const double rise = high.slope - low.slope;
    const double error =
        std::abs(found_mass - mass) + mass * std::abs(found_rise - rise) / (rise + 1e-3 * slope_size_ + 1e-300);
    // Halving no longer helps once what is left is rounding, or the noise of a numerical curvature.
    const bool stuck = error < 1e-8 && error > parent_error / 4;
    if (error > tolerance_ && !stuck && ++halvings_ < 100) {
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
  // A light slice needs fewer digits of its own.
  const double relaxed = tolerance / std::clamp(1e3 * slice.weight, 1e-3, 1.0);
  PanelMaker(loss, slice, v, std::min(order, highest_order), relaxed, nodes).run();
}

}  // namespace ermine
