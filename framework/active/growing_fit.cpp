#include <ermine/active/growing_fit.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/lapack.hpp>

namespace ermine {

void add_to_inverse(MatrixOf<float>& inverse, const Eigen::VectorXf& x, double curvature) {
  const Eigen::VectorXf solved = inverse * x;
  const auto size = static_cast<int>(x.size());
  const auto factor = static_cast<float>(-curvature / (1 + curvature * std::max(0.0F, solved.dot(x))));
  cblas_sger(CblasRowMajor, size, size, factor, solved.data(), 1, solved.data(), 1, inverse.data(), size);
}

GrowingFit::GrowingFit(const Problem& pool, Index capacity)
    : pool_(pool), x_(capacity, pool.columns()), w_(Vector::Zero(pool.columns())) {
  require_memory(4 * square(static_cast<double>(pool.columns())), "", "the Hessian's inverse");
}

Problem GrowingFit::problem() const {
  const Eigen::Map<const Matrix> own(x_.data(), std::ssize(rows_), x_.cols());
  return {std::make_shared<Features>(own, pool_.features->rms(), pool_.intercept()), pool_.y(rows_),
          pool_.weights(rows_), pool_.loss, pool_.penalty};
}

void GrowingFit::rebuild(const Problem& own) {
  Matrix hessian = weighted_gram(own.x(), own.curvatures(own.x() * w_));
  const double ridge = ridge_strength(*own.penalty).value() * own.weights.sum();
  hessian.diagonal() += own.on_penalised(ridge);
  if (own.intercept()) hessian(own.penalised(), own.penalised()) += 1e-3;  // no row may have any curvature
  if (!invert_in_place(hessian))
    throw ComputeError("the Hessian is singular. Strengthen the ridge penalty, or standardise");
  inverse_ = hessian.cast<float>();
  rows_at_rebuild_ = own.rows();
  ++rebuilds_;
}

void GrowingFit::add(const std::vector<Index>& rows) {
  for (const Index i : rows) {
    x_.row(std::ssize(rows_)) = pool_.x().row(i);
    rows_.push_back(i);
  }
  if (rows_.empty()) return;
  const Problem own = problem();
  const std::optional<double> constant = best_constant(own);
  const bool one_class = own.loss->traits().labels == Labels::binary && own.y.minCoeff() == own.y.maxCoeff();
  if (!constant || one_class) return;
  const bool stale = !has_fit_ || own.rows() > rows_at_rebuild_ * 6 / 5 + 2;
  Solution solution{w_};
  if (has_fit_ && 4 * std::ssize(rows) < own.rows()) {
    const Vector curvatures = own.curvatures(own.x() * w_);
    for (Index k = own.rows() - std::ssize(rows); k < own.rows(); ++k)
      add_to_inverse(inverse_, x_.row(k).cast<float>(), curvatures[k]);
    const Yardstick yardstick(own, *constant);
    const double total = own.weights.sum();
    solution = quasi_newton(own, yardstick, w_, yardstick.aim(default_tolerance), 60, [&](Vector& v) {
      const double length = v.norm() + 1e-300;
      v = total * length * (inverse_ * (v / length).cast<float>()).cast<double>();
    });
  }
  w_ = solution.outcome == Outcome::converged ? solution.w : fit(own, default_tolerance, solution.w).w;
  has_fit_ = true;
  if (stale || solution.outcome != Outcome::converged) rebuild(own);
}

}  // namespace ermine
