#include <algorithm>

#include <ermine/measures/error_expansion.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

/// So many rows are set apart for their first-order term, as many for their second-order one, and for leverage.
constexpr Index extreme_rows = 128;
/// The step of the differences, relative to the predictions' spread.
constexpr double relative_step = 1e-3;

/// Each row's slope and curvature, from its error at five points a step apart.
struct Differences {
  Differences(const ErrorExpansion::Errors& errors, const Vector& z, double step) {
    const auto at = [&](double steps) -> Eigen::ArrayXd { return errors(z.array() + steps * step); };
    const std::array e{at(-2), at(-1), at(0), at(1), at(2)};
    slopes = (8 * (e[3] - e[1]) - (e[4] - e[0])) / (12 * step);
    second = e[1] - 2 * e[2] + e[3];
    curvatures = second / (step * step);
    const Eigen::ArrayXd third = (e[4] - e[0]) / 2 - (e[3] - e[1]);
    const Eigen::ArrayXd fourth = e[0] + e[4] - 2 * e[2] - 4 * second;
    const Eigen::ArrayXd rounding = 100 * epsilon * (e[0].abs() + e[4].abs() + (slopes * z.array()).abs());
    higher = third.abs() + fourth.abs() - rounding;
  }

  /// Whether the higher differences are within this share of the second.
  [[nodiscard]] auto smooth(double share) const { return higher <= share * second.abs(); }

  Eigen::ArrayXd slopes;
  Eigen::ArrayXd curvatures;
  Eigen::ArrayXd second;
  Eigen::ArrayXd higher;
};

Matrix form_of(const Matrix& x, const Vector& weights) {
  return x.transpose() * Matrix(weights.asDiagonal() * x);
}

/// Any positive definite G bounds the moves, so a little is added to its diagonal to make it so.
Matrix regular_gram(const Matrix& x, const Vector& weights) {
  Matrix gram = form_of(x, weights);
  gram.diagonal().array() += 1e-8 * gram.diagonal().array() + 1e-100;
  return gram;
}

/// x' G^-1 x for each row.
Eigen::ArrayXd leverages(Matrix x, const Matrix& gram) {
  Factor::of_matrix(gram).value().whiten(x);
  return x.rowwise().squaredNorm();
}

/// A step over which only a quadratic error still looks quadratic.
double long_step(const Vector& z) { return 1 + z.lpNorm<Eigen::Infinity>(); }

}  // namespace

bool ErrorExpansion::is_quadratic(const Errors& errors, const Vector& z) {
  const Differences far(errors, z, long_step(z));
  return far.smooth(1e-9).all() && (far.second > 0).all();
}

ErrorExpansion::ErrorExpansion(const Errors& errors, const Matrix& x, const Vector& z, const Vector& shares) {
  const bool quadratic = is_quadratic(errors, z);
  const double spread = std::sqrt((z.array() - z.mean()).square().mean());
  const double step = quadratic ? long_step(z) : relative_step * spread;
  const Differences local(errors, z, step);

  Eigen::ArrayXd expanded = local.smooth(0.1).cast<double>();
  Eigen::ArrayXd leverage = leverages(x, regular_gram(x, Vector::Ones(x.rows())));
  for (const Vector& key : {Vector(-shares.array() * local.slopes.abs() * leverage.sqrt()),
                            Vector(-shares.array() * local.curvatures.abs() * leverage), Vector(-leverage)}) {
    std::vector<Index> order = ascending_order(in(key));
    order.resize(std::min(std::ssize(order), extreme_rows));
    expanded(order) = 0;
  }
  for (Index j = 0; j < x.rows(); ++j) {
    if (expanded[j] == 0) set_apart_.push_back(j);
  }

  const Eigen::ArrayXd pulls = (expanded > 0).select(shares.array() * local.slopes, 0);
  const Eigen::ArrayXd bends = (expanded > 0).select(shares.array() * local.curvatures, 0);
  gram_ = regular_gram(x, expanded);
  leverage = (expanded > 0).select(leverages(x, gram_), 0);
  longest_change_ = quadratic ? infinity : 2 * step / std::sqrt(leverage.maxCoeff());
  gradient_ = x.transpose() * pulls.matrix();
  second_gradient_ = x.transpose() * shares.cwiseProduct(pulls.matrix());
  hessian_ = form_of(x, bends);
  spread_ = form_of(x, pulls.square());
  movement_ = form_of(x, expanded * shares.array().square());
  remainder_ = form_of(x, (bends / 2).square() * leverage);
}

// A standard error is a norm of the rows' s d, so leaving out their second-order terms changes it by at most
// the norm of those: sqrt(sum (s h m^2 / 2)^2). One of the two factors m^2 is bounded through the leverage.
ErrorExpansion::Sums ErrorExpansion::sums(const MatrixIn& changes) const {
  const auto forms = [&](const Matrix& form) -> Eigen::ArrayXd {
    return (changes * form).cwiseProduct(changes).rowwise().sum();
  };
  const Eigen::ArrayXd lengths = forms(gram_).abs().sqrt();
  return {-(changes * gradient_ + forms(hessian_).matrix() / 2), -(changes * second_gradient_), forms(spread_),
          forms(movement_),
          (lengths <= longest_change_).select(lengths * forms(remainder_).abs().sqrt(), infinity)};
}

}  // namespace ermine
