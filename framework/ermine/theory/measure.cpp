#include <ermine/base/parallel.hpp>
#include <ermine/theory/measure.hpp>

namespace ermine {
namespace {

double reciprocal(double x) { return 1 / x; }
/// Quicker than the library's division, which takes care over infinities.
Complex reciprocal(Complex x) { return std::conj(x) / std::norm(x); }

}  // namespace

Measure::Measure(const Loss& loss, const FixedPoint& point, std::vector<Slice> slices, int order,
                 double tolerance)
    : point_(point), slices_(std::move(slices)) {
  constexpr int usual_panels = 6;  // of a slice: four, and some halvings
  nodes_.reserve(slices_.size() * order * usual_panels);
  for (const Slice& slice : slices_) {
    add_nodes(loss, slice, point.v, order, tolerance, nodes_);
    starts_.push_back(nodes_.size());
    check_interrupt();
  }
}

template <class Scalar>
Measure::Moments<Scalar> Measure::moments(Scalar v) const {
  Moments<Scalar> sums{Eigen::Matrix<Scalar, 3, 3>::Zero(), 0, 0, 0};
  for (std::size_t k = 0; k < slices_.size(); ++k) {
    const Slice& slice = slices_[k];
    // Within a slice, h is linear in (1, eta, f, zeta).
    std::array<Scalar, 6> own{};  // of a times 1, eta, f, eta^2, eta f, f^2
    for (const Node& node : nodes_of(k)) {
      const double t = square(slice.sigma) * node.c;
      const Scalar a = node.weight * t * reciprocal(1.0 + t * v);
      const std::array<double, 6> terms{
          1, node.eta, node.f, square(node.eta), node.eta * node.f, square(node.f)};
      for (std::size_t j = 0; j < terms.size(); ++j) own[j] += a * terms[j];
      const double damping = 1 / (1 + t * point_.v);
      sums.damped += a * damping;
      sums.crossed += a * (t * damping);
    }
    Eigen::Matrix<Scalar, 4, 4> inner;
    inner << own[0], own[1], own[2], 0, own[1], own[3], own[4], 0, own[2], own[4], own[5], 0, 0, 0, 0, own[0];
    Eigen::Matrix<double, 3, 4> map;
    map << 0, slice.along[0], 0, slice.across[0], slice.g2, slice.along[1], 0, slice.across[1], 0, 0,
        slice.sigma, 0;
    sums.products += map * inner * map.transpose();
    sums.mean += own[0];
  }
  return sums;
}

template Measure::Moments<double> Measure::moments(double) const;
template Measure::Moments<Complex> Measure::moments(Complex) const;

std::vector<Atom> Measure::curvature_law() const {
  std::vector<Atom> law;
  law.reserve(nodes_.size());
  for (std::size_t k = 0; k < slices_.size(); ++k) {
    for (const Node& node : nodes_of(k)) {
      const double t = square(slices_[k].sigma) * node.c;
      if (law.empty() || law.back().value != t) law.push_back({t, 0});
      law.back().weight += node.weight;
    }
  }
  return law;
}

}  // namespace ermine
