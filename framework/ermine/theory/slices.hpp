#pragma once

#include <array>

#include <ermine/theory/setting.hpp>

namespace ermine {

/// A row's two Gaussian coordinates: xi, along the part of w that is orthogonal to beta, and g2, along beta.
using Plane = std::array<double, 2>;

/// Everything about a row but one standard normal variable, eta, on which the prox's argument depends linearly:
/// omega = centre + spread eta, and (xi, g2) = (0, g2) + eta along + zeta across. zeta is another standard
/// normal, which the loss never sees, so it is integrated exactly.
///
/// In general eta is xi. For additive noise and a loss of the residual, the signal is taken off both omega and
/// the label, which saves a dimension.
struct Slice {
  double weight;
  double sigma;
  double label;
  double centre;
  double spread;
  double g2;
  Plane along;
  Plane across;
};

/// A point of the rule over eta: r = prox(omega), f = -l'(r), c = l''(r).
struct Node {
  double weight;  ///< with its slice's
  double eta;
  double f;
  double c;
};

/// Adds a Gauss rule over eta. It is laid out in r, where the loss's own features lie and no prox is needed,
/// with edges on the kinks. A panel is halved until it gives its known Gaussian mass and its known change of
/// slope.
void add_nodes(const Loss& loss, const Slice& slice, double v, int order, double tolerance,
               std::vector<Node>& nodes);

/// The rule over slices: sigma, the label, and g2 or the noise.
class SliceRule {
 public:
  SliceRule(const TheorySetting& setting, int order);

  /// Places the panels to suit this point.
  void adapt(const FixedPoint& point, double tolerance);
  /// Each panel is cut into `pieces`, of `order` points each.
  [[nodiscard]] std::vector<Slice> slices(const FixedPoint& point, int order, int pieces = 1) const;

 private:
  /// One integral over a standard normal variable, at one sigma: over g2, or over a part of the noise.
  struct Strand {
    Atom sigma;
    const Distribution::Part* noise;
    std::vector<double> edges;
  };
  void add_slices(const Strand& strand, const FixedPoint& point, Atom g, int order,
                  std::vector<Slice>& slices) const;
  [[nodiscard]] Slice residual_slice(const FixedPoint& point, double weight, double sigma, double noise) const;
  [[nodiscard]] std::vector<double> first_edges(const Strand& strand, const FixedPoint& point) const;

  const TheorySetting& setting_;
  const Distribution* noise_ = nullptr;  ///< set where the residual is all that matters
  std::vector<Atom> sigmas_;
  std::vector<Strand> strands_;
};

}  // namespace ermine
