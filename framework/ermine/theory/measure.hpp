#pragma once

#include <complex>

#include <ermine/numerics/dense.hpp>
#include <ermine/theory/slices.hpp>

namespace ermine {

using Complex = std::complex<double>;

/// The joint law of a row at one point (m, s, V), as a quadrature rule. Every expectation of the theory is over
/// it.
class Measure {
 public:
  Measure(const Loss& loss, const FixedPoint& point, std::vector<Slice> slices, int order, double tolerance);

  /// With h = (xi, g2, sigma f), t = sigma^2 c and a = t / (1 + t v):
  template <class Scalar>
  struct Moments {
    Eigen::Matrix<Scalar, 3, 3> products;  ///< E a h h'
    Scalar mean;                           ///< E a
    Scalar damped;                         ///< E a / (1 + t V), where V is the point's own
    Scalar crossed;                        ///< E a t / (1 + t V)
  };
  template <class Scalar>
  [[nodiscard]] Moments<Scalar> moments(Scalar v) const;

  [[nodiscard]] const FixedPoint& point() const { return point_; }
  /// The law of sigma^2 c.
  [[nodiscard]] std::vector<Atom> curvature_law() const;

  /// The sum of weight times function(slice, node).
  template <class Function>
  [[nodiscard]] double mean(const Function& function) const {
    double sum = 0;
    for (std::size_t k = 0; k < slices_.size(); ++k) {
      for (const Node& node : nodes_of(k)) sum += node.weight * function(slices_[k], node);
    }
    return sum;
  }

 private:
  [[nodiscard]] std::span<const Node> nodes_of(std::size_t slice) const {
    return std::span(nodes_).subspan(starts_[slice], starts_[slice + 1] - starts_[slice]);
  }

  FixedPoint point_;
  std::vector<Slice> slices_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> starts_{0};
};

/// (xi, g2) at this eta, with zeta at 0.
inline Plane position(const Slice& slice, double eta) {
  return {eta * slice.along[0], slice.g2 + eta * slice.along[1]};
}

}  // namespace ermine
