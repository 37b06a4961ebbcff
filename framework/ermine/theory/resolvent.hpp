#pragma once

#include <ermine/theory/spectrum.hpp>

namespace ermine {

/// `published` is equation (14) of Cui's paper. `corrected` adds the terms in l''' that it drops: see
/// docs/theory.md.
enum class Equations { corrected, published };

/// The resolvent (H - z)^-1 at one z. Its matrices are in the orthonormal basis (xi, g2), which keeps their
/// digits when w is nearly parallel to beta; `Resolvent::in_w_beta` turns them into the paper's.
struct ResolventValue {
  Complex v;
  Complex chi;
  Eigen::Matrix2cd omega;
  Eigen::Vector2cd kappa;
};

/// Qk = [w beta]' H^-k [w beta], in the orthonormal basis, and Vk = tr H^-k / n.
struct InversePower {
  Eigen::Matrix2d q;
  double v;
};

/// Keeps a reference to the measure.
class Resolvent {
 public:
  Resolvent(const TheorySetting& setting, const Measure& measure, Equations equations);

  [[nodiscard]] const Spectrum& spectrum() const { return spectrum_; }
  [[nodiscard]] ResolventValue at(Complex z) const { return given(z, spectrum_.stieltjes(z)); }

  /// For k = 1 and 2, from the value and derivative at z = 0; also kappa(0).
  struct Origin {
    InversePower first;
    InversePower second;
    Eigen::Vector2d kappa;
  };
  [[nodiscard]] Origin origin() const;

  /// For any orders k >= 0, by the contour integrals of Omega(z) / z^k and V(z) / z^k. The contour around the
  /// spectrum is drawn in to a circle around 0, which also serves where the spectrum has no upper bound.
  [[nodiscard]] std::vector<InversePower> by_contour(const std::vector<int>& orders) const;

  /// [w beta] = [xi g2] T
  [[nodiscard]] Eigen::Matrix2d basis() const;
  template <class Scalar>
  [[nodiscard]] Eigen::Matrix<Scalar, 2, 2> in_w_beta(const Eigen::Matrix<Scalar, 2, 2>& form) const {
    return basis().transpose() * form * basis();
  }

 private:
  [[nodiscard]] ResolventValue given(Complex z, Complex v) const;

  const Measure& measure_;
  double alpha_;
  double lambda_;
  Equations equations_;
  Spectrum spectrum_;
};

}  // namespace ermine
