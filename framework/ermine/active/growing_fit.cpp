#include <ermine/active/growing_fit.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/lapack.hpp>

namespace ermine {

namespace {

/// Sherman and Morrison: from the inverse of M to that of M + curvature x x'.
template <class Scalar>
void add_to_inverse(MatrixOf<Scalar>& inverse, const Vector& row, double curvature) {
  const Eigen::Ref<const Eigen::VectorX<Scalar>> x = row.cast<Scalar>();
  const Eigen::VectorX<Scalar> solved = inverse * x;
  const auto size = static_cast<int>(x.size());
  const auto factor = static_cast<Scalar>(-curvature / (1 + curvature * std::max<double>(0, solved.dot(x))));
  if constexpr (std::is_same_v<Scalar, double>) {
    cblas_dger(CblasRowMajor, size, size, factor, solved.data(), 1, solved.data(), 1, inverse.data(), size);
  } else {
    cblas_sger(CblasRowMajor, size, size, factor, solved.data(), 1, solved.data(), 1, inverse.data(), size);
  }
}

}  // namespace

GrowingFit::GrowingFit(const Problem& pool, Index capacity)
    : pool_(pool), w_(Vector::Zero(pool.columns())), rms_(pool.features->rms()) {
  const Index penalised = pool.penalised();
  // A basis of the rows' span costs a projection for each row, so it must save a quarter of the columns.
  const bool few = capacity > 0 && 4 * capacity < 3 * penalised;
  const Index columns = few ? capacity + pool.columns() - penalised : pool.columns();
  constexpr int inverse_copies = 4;  // the Hessian, its inverse, the preconditioner and the basis
  require_memory(inverse_copies * static_cast<double>(columns) * static_cast<double>(pool.columns()), "",
                 "the Hessian's inverse");
  if (few) {
    basis_.emplace(capacity, penalised);

    rms_.setOnes(columns);
    rms_.head(capacity).setConstant(pool.features->rms().head(penalised).mean());
  }
  x_.setOnes(capacity, columns);
  own_w_.setZero(columns);
}

void GrowingFit::store(const std::vector<Index>& rows) {
  auto places = x_.middleRows(std::ssize(rows_), std::ssize(rows));
  rows_.insert(rows_.end(), rows.begin(), rows.end());
  if (!basis_) {
    places = pool_.x()(rows, Eigen::all);
    return;
  }

  places.leftCols(x_.rows()) = basis_->add(pool_.x()(rows, Eigen::seqN(0, pool_.penalised())));
}

Problem GrowingFit::own_problem() const {
  const Eigen::Map<const Matrix> own(x_.data(), std::ssize(rows_), x_.cols());
  return {std::make_shared<Features>(own, rms_, pool_.intercept()), pool_.y(rows_), pool_.weights(rows_),
          pool_.loss, pool_.penalty};
}

// Outside the rows' span, M is the penalty alone.
Matrix GrowingFit::solve(const Matrix& x) const {
  for (const auto& [k, curvature] : std::exchange(pending_, {})) add_to_inverse(inverse_, x_.row(k), curvature);
  if (!basis_) return x * inverse_;
  const auto vectors = basis_->vectors();
  const Index extra = pool_.columns() - pool_.penalised();
  const double outside = 1 / ridge_;
  Matrix own = Matrix::Zero(x.rows(), x_.cols());
  own.rightCols(extra) = x.rightCols(extra);
  Matrix solved = outside * x;
  if (vectors.rows() > 0)
    own.leftCols(vectors.rows()).noalias() = x.leftCols(vectors.cols()) * vectors.transpose();
  const Matrix excess = own * inverse_ - outside * own;
  if (vectors.rows() > 0)
    solved.leftCols(vectors.cols()).noalias() += excess.leftCols(vectors.rows()) * vectors;
  solved.rightCols(extra) += excess.rightCols(extra);
  return solved;
}

void GrowingFit::rebuild(const Problem& own) {
  Matrix hessian = weighted_gram(own.x(), own.curvatures(own.x() * own_w_));
  ridge_ = ridge_strength(*own.penalty).value() * own.weights.sum();
  hessian.diagonal() += own.on_penalised(ridge_);
  // Keeps the Hessian regular when no row has curvature. It is small beside one row's usual curvature, and the
  // fitted coefficients do not depend on it.
  constexpr double intercept_ridge = 1e-3;
  if (own.intercept()) hessian(own.penalised(), own.penalised()) += intercept_ridge;
  if (!invert_in_place(hessian))
    throw ComputeError("the Hessian is singular. Strengthen the ridge penalty, or standardise");
  inverse_ = std::move(hessian);
  preconditioner_ = inverse_.cast<float>();
  pending_.clear();
  rows_at_rebuild_ = own.rows();
  ++rebuilds_;
}

void GrowingFit::add(const std::vector<Index>& rows) {
  if (rows.empty()) return;
  store(rows);
  const Problem own = own_problem();
  const std::optional<double> constant = best_constant(own);
  const bool one_class = own.loss->traits().labels == Labels::binary && own.y.minCoeff() == own.y.maxCoeff();
  if (!constant || one_class) return;
  refit(own, *constant, std::ssize(rows));
  if (!basis_) {
    w_ = own_w_;
    return;
  }
  const Index extra = pool_.columns() - pool_.penalised();
  w_ << basis_->vectors().transpose() * own_w_.head(basis_->vectors().rows()), own_w_.tail(extra);
}

void GrowingFit::refit(const Problem& own, double constant, Index arrivals) {
  constexpr int fewest_entries_for_threads = 40000;  // below this, threads are not worth waking
  const SerialScope small(own.x().size() < fewest_entries_for_threads);
  // The updated inverse keeps each row's curvature as it was on arrival. So it is rebuilt whenever the rows
  // have grown by a fifth, and by more than two.
  const bool stale = !has_fit_ || own.rows() > rows_at_rebuild_ * 6 / 5 + 2;
  Solution solution{own_w_};
  constexpr int rows_per_arrival = 4;  // with more new rows, the old inverse is a poor preconditioner
  if (has_fit_ && rows_per_arrival * arrivals < own.rows()) {
    Vector z = Vector::Zero(own.rows());
    z.tail(arrivals) = own.x().bottomRows(arrivals) * own_w_;
    const Vector curvatures = own.curvatures(z);
    for (Index k = own.rows() - arrivals; k < own.rows(); ++k) {
      add_to_inverse(preconditioner_, x_.row(k), curvatures[k]);
      pending_.emplace_back(k, curvatures[k]);
    }
    const Yardstick yardstick(own, constant);
    const double total = own.weights.sum();
    constexpr int most_passes = 60;  // after that, the general solver takes over and the inverse is rebuilt
    solution =
        quasi_newton(own, yardstick, own_w_, yardstick.aim(default_tolerance), most_passes, [&](Vector& v) {
          constexpr double tiny_length = 1e-300;  // v goes in at unit length, to suit floats; this avoids 0 / 0
          const double length = v.norm() + tiny_length;
          v = total * length * (preconditioner_ * (v / length).cast<float>()).cast<double>();
        });
  }
  own_w_ = solution.outcome == Outcome::converged ? solution.w : fit(own, default_tolerance, solution.w).w;
  has_fit_ = true;
  if (stale || solution.outcome != Outcome::converged) rebuild(own);
}

}  // namespace ermine
