#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/tune/ridge_path.hpp>

namespace ermine {
namespace {

/// Coordinate j of T + mu = L D L'.
struct Pivot {
  double multiplier;  ///< L's entry before the diagonal
  double inverse;     ///< 1 / D
  double target;      ///< of D^-1 L^-1 P' y
};

/// One coordinate of u = L^-1 p, for many rows p of P.
/// It adds its terms of p' (T + mu)^-1 P' y to `linear`, and of p' (T + mu)^-1 p to `quadratic`.
ERMINE_VECTORISED void eliminate(Pivot pivot, const double* p, Out u, double* linear, double* quadratic) {
#pragma omp simd
  for (std::size_t i = 0; i < u.size(); ++i) {
    u[i] = p[i] - pivot.multiplier * u[i];
    linear[i] += pivot.target * u[i];
    quadratic[i] += pivot.inverse * u[i] * u[i];
  }
}

}  // namespace

std::optional<RidgePath> RidgePath::of(const Problem& problem) {
  if (!is_quadratic(*problem.loss) || !ridge_strength(*problem.penalty) || !problem.equal_weights() ||
      problem.penalised() == 0) {
    return std::nullopt;
  }
  const Vector curvatures = problem.curvatures(Vector::Zero(problem.rows()));
  if (!(curvatures.array() == curvatures[0]).all() || !(curvatures[0] > 0)) return std::nullopt;
  return RidgePath(problem, curvatures[0]);
}

RidgePath::RidgePath(const Problem& problem, double curvature)
    : wide_(problem.penalised() > problem.rows()),
      total_weight_(problem.weights.sum()),
      curvature_(curvature),
      mean_share_(problem.intercept() ? 1 / static_cast<double>(problem.rows()) : 0),
      targets_(-problem.slopes(Vector::Zero(problem.rows())) / curvature),
      constant_(mean_share_ * targets_.sum()) {
  const auto x = problem.x().leftCols(problem.penalised());
  require_memory(2 * static_cast<double>(x.size()) + square(static_cast<double>(std::min(x.rows(), x.cols()))),
                 "", "the rotated rows");
  // Scaling has centred a whole model's columns, but not those of some of its rows.
  const Vector means = x.transpose() * Vector::Constant(x.rows(), mean_share_);
  if (wide_) {
    components_ = row_products(x);
    // Centring leaves an eigenvalue of 0, whose rounding would swamp a small 1 - leverage.
    lift_ = components_.diagonal().mean();
    const Vector along = x * means;
    components_.array() += means.squaredNorm() + lift_ * mean_share_;
    (components_.colwise() -= along).rowwise() -= along.transpose();
    middle_ = tridiagonalise(components_);
  } else {
    Matrix basis = weighted_gram(x, Vector::Ones(x.rows()));
    basis.noalias() -= static_cast<double>(x.rows()) * means * means.transpose();
    middle_ = tridiagonalise(basis);
    components_.noalias() = basis * x.transpose();
    components_.colwise() -= (basis * means).eval();
  }
  projected_ = components_ * (targets_.array() - constant_).matrix();
}

RidgePath::Smoothed RidgePath::at(double lambda) const {
  const double ridge = ridge_of(lambda);
  std::vector<Pivot> pivots;
  for (Index j = 0; j < projected_.size(); ++j) {
    const double link = j > 0 ? middle_.beside[j - 1] : 0;
    const Pivot last = j > 0 ? pivots.back() : Pivot{};
    const double inverse = 1 / (middle_.diagonal[j] + ridge - link * link * last.inverse);
    pivots.push_back({link * last.inverse, inverse, inverse * (projected_[j] - link * last.target)});
  }
  Vector linear = Vector::Zero(targets_.size());
  Vector quadratic = linear;
  constexpr int fewest_entries_for_threads = 100000;  // below this, threads are not worth waking
  const SerialScope small(components_.size() < fewest_entries_for_threads);
  constexpr int block_rows = 512;  // a block's running sums stay in the nearest cache
  parallel_blocks(targets_.size(), block_rows, [&](Index first, Index size) {
    Vector u = Vector::Zero(size);
    for (Index j = 0; j < components_.rows(); ++j)
      eliminate(pivots[j], components_.row(j).data() + first, out(u), &linear[first], &quadratic[first]);
  });
  if (!wide_) return {constant_ + linear.array(), (mean_share_ + quadratic.array()) / curvature_};
  return {targets_ - ridge * linear,
          (1 - ridge * (quadratic.array() - mean_share_ / (lift_ + ridge))) / curvature_};
}

}  // namespace ermine
