#include <ermine/base/memory.hpp>
#include <ermine/problem/problem.hpp>

namespace ermine {
namespace {

using LossMethod = void (Loss::*)(In, In, Out) const;

/// A deleted row counts for nothing even where its loss overflows.
ERMINE_VECTORISED void apply_weights(const double* weights, Out values) {
#pragma omp simd
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double product = weights[k] * values[k];
    values[k] = weights[k] > 0 ? product : 0;
  }
}

void weighted(const Problem& problem, LossMethod method, Index first, In z, Out result) {
  ((*problem.loss).*method)(z, in(problem.y).subspan(first, z.size()), result);
  apply_weights(problem.weights.data() + first, result);
}

Vector weighted(const Problem& problem, const Vector& z, LossMethod method) {
  Vector values(z.size());
  weighted(problem, method, 0, in(z), out(values));
  return values;
}

Vector unit_where_zero(const Vector& rms) { return (rms.array() > 0).select(rms, 1); }

}  // namespace

Features::Features(Matrix own, bool intercept)
    : own_(std::move(own)), x_(own_.data(), own_.rows(), own_.cols()), intercept_(intercept) {
  rms_ = unit_where_zero((column_squares(x_) / static_cast<double>(x_.rows())).cwiseSqrt());
}

Features::Features(const Eigen::Map<const Matrix>& borrowed, Vector rms, bool intercept)
    : x_(borrowed), intercept_(intercept), rms_(std::move(rms)) {
  rms_ = unit_where_zero(rms_);
}

const Features::Narrow& Features::narrow() const {
  std::call_once(narrowed_, [&] {
    const Index extra = intercept_ ? 1 : 0;
    constexpr int matrix_copies = 3;  // room for the rows, their basis and their coordinates in it
    require_memory(matrix_copies * static_cast<double>(x_.size()), "", "factorising the rows");
    RowBasis basis(x_.leftCols(x_.cols() - extra));
    Matrix rows = Matrix::Ones(x_.rows(), x_.rows() + extra);
    rows.leftCols(x_.rows()) = basis.own_coordinates();
    auto features = std::make_shared<Features>(std::move(rows), intercept_);
    // Rotated columns have no units of their own, and the last may hold only rounding.
    features->rms_.head(x_.rows()).setConstant(features->rms_.head(x_.rows()).mean());
    narrow_ = std::make_unique<Narrow>(Narrow{std::move(basis), std::move(features)});
  });
  return *narrow_;
}

const CoarseMatrix& Features::coarse() const {
  std::call_once(rounded_, [&] { coarse_ = std::make_unique<CoarseMatrix>(x_, rms_); });
  return *coarse_;
}

Vector Features::Narrow::project(const Vector& w) const {
  const Index extra = features->intercept() ? 1 : 0;
  Vector projected(features->x().cols());
  projected << basis.coordinates(w.head(w.size() - extra).transpose()).transpose(), w.tail(extra);
  return projected;
}

Matrix Features::Narrow::expand(const MatrixIn& rows) const {
  if (!features->intercept()) return basis.expand(rows);
  const Matrix slopes = basis.expand(rows.leftCols(rows.cols() - 1));
  Matrix full(rows.rows(), slopes.cols() + 1);
  full << slopes, rows.rightCols(1);
  return full;
}

Vector Problem::on_penalised(double strength) const {
  Vector strengths = Vector::Zero(columns());
  strengths.head(penalised()).setConstant(strength);
  return strengths;
}

Problem Problem::without(const std::vector<Index>& deleted) const {
  Problem rest = *this;
  for (const Index i : deleted) rest.weights[i] = 0;
  return rest;
}

Problem Problem::only(const std::vector<Index>& kept) const {
  return {std::make_shared<Features>(x()(kept, Eigen::all), intercept()), y(kept), weights(kept), loss,
          penalty};
}

Problem Problem::narrowed() const {
  Problem narrow = *this;
  narrow.features = features->narrow().features;
  return narrow;
}

Vector Problem::slopes(const Vector& z) const { return weighted(*this, z, &Loss::slope); }

void Problem::slopes_from(Index first, In z, Out result) const {
  weighted(*this, &Loss::slope, first, z, result);
}

Vector Problem::curvatures(const Vector& z) const { return weighted(*this, z, &Loss::curvature); }

double Problem::objective(const Vector& w, const Vector& z) const {
  return weighted(*this, z, &Loss::value).sum() / weights.sum() + penalty->value(in(w).first(penalised()));
}

}  // namespace ermine
