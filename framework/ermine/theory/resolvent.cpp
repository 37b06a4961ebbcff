#include <numbers>

#include <Eigen/LU>

#include <ermine/base/parallel.hpp>
#include <ermine/theory/resolvent.hpp>

namespace ermine {

Resolvent::Resolvent(const TheorySetting& setting, const Measure& measure, Equations equations)
    : measure_(measure),
      alpha_(setting.alpha),
      lambda_(setting.lambda),
      equations_(equations),
      spectrum_(measure.curvature_law(), alpha_, lambda_) {}

Eigen::Matrix2d Resolvent::basis() const {
  return Eigen::Matrix2d{{measure_.point().s, 0}, {measure_.point().m, 1}};
}

// With e = (1 / s, 0)' and kappa = chi e - t:
//
//     [ Omega  t ]  [ (lambda - z) I + A    chi C     ]  =  [ I   chi e ]
//                   [ b'                    1 + chi D ]
ResolventValue Resolvent::given(Complex z, Complex v) const {
  const auto [products, mean, damped, crossed] = measure_.moments(v);
  const double s = measure_.point().s;
  const Complex chi = measure_.point().v / (lambda_ - z + damped);
  // The prox's output is sigma (g1 + V sigma f), so its xi coordinate is xi + V sigma f / s.
  Eigen::Matrix3cd system = products;
  system.col(0) += measure_.point().v / s * products.col(2);
  system.diagonal().head(2).array() += lambda_ - z;
  system.col(2) << products(0, 0) - mean, products(0, 1), products(0, 2) + s * crossed;
  system.col(2) *= equations_ == Equations::corrected ? chi / s : 0;
  system(2, 2) += 1;
  const Eigen::Matrix<Complex, 2, 3> right{{1, 0, chi / s}, {0, 1, 0}};
  const Eigen::Matrix<Complex, 2, 3> solution = right * system.inverse();
  return {v, chi, solution.leftCols(2), right.col(2) - solution.col(2)};
}

Resolvent::Origin Resolvent::origin() const {
  // A step along the imaginary axis gives the derivative with no subtraction; V'(0) is chi(0).
  const double v = measure_.point().v;
  const double v2 = v / (lambda_ + measure_.moments(v).damped);
  constexpr double relative_step = 1e-20;  // the error is of the order of its square, far below rounding
  const double step = relative_step * v / v2;
  const ResolventValue value = given({0, step}, {v, step * v2});
  return {{value.omega.real(), v}, {value.omega.imag() / step, v2}, value.kappa.real()};
}

std::vector<InversePower> Resolvent::by_contour(const std::vector<int>& orders) const {
  // The trapezoidal rule on a circle is off by (radius / edge)^points, and rounding grows as (edge / radius)^k.
  constexpr int half_circle = 96;
  constexpr double radius_ratio = 0.85;  // to the power of the 192 points, this is 3e-14
  const double radius = radius_ratio * spectrum_.lowest_eigenvalue();
  if (!(radius > 0))
    throw ComputeError(
        "the Hessian's spectrum reaches 0, so no contour passes between them. Add a ridge penalty");
  std::vector<InversePower> powers(orders.size(), {Eigen::Matrix2d::Zero(), 0});
  std::optional<Complex> v;
  for (int point = half_circle - 1; point >= 0; --point) {
    check_interrupt();
    const Complex z = std::polar(radius, std::numbers::pi * (point + 0.5) / half_circle);
    if (v) v = spectrum_.stieltjes_from(z, *v);
    if (!v) v = spectrum_.stieltjes(z);
    const ResolventValue value = given(z, *v);
    for (std::size_t k = 0; k < orders.size(); ++k) {
      const Complex factor = std::pow(z, 1 - orders[k]) / static_cast<double>(half_circle);
      powers[k].q += (factor * value.omega).real();
      powers[k].v += (factor * value.v).real();
    }
  }
  for (std::size_t k = 0; k < orders.size(); ++k) {
    if (orders[k] == 0) powers[k] = {Eigen::Matrix2d::Identity(), 1 / alpha_};  // the residue at infinity
  }
  return powers;
}

}  // namespace ermine
