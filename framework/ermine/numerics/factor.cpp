#include <ermine/base/parallel.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/lapack.hpp>

// LAPACK is column-major: our row-major upper R is its lower R'.
namespace ermine {
namespace {

/// Below this reciprocal condition number of R, Cholesky leaves fewer than about nine digits.
constexpr double cholesky_limit = 1e-4;
/// A column whose part outside the others' span is smaller than this, relative to its length, is rounding.
constexpr double rank_limit = 1e-12;

/// Estimates 1 / cond(R) in the 1-norm, with R's columns scaled to unit length.
double reciprocal_condition(const Matrix& upper) {
  Matrix scaled = upper.triangularView<Eigen::Upper>();
  const Vector squares = column_squares(scaled);
  if (!(squares.minCoeff() > 0)) return 0;
  scaled.array().rowwise() *= squares.array().rsqrt().eval().transpose();
  const auto size = static_cast<int>(upper.rows());
  double reciprocal = 0;
  LAPACKE_dtrcon(LAPACK_COL_MAJOR, 'I', 'L', 'N', size, scaled.data(), size, &reciprocal);
  return reciprocal;
}

/// R of the QR factorisation of the weighted rows under diag(sqrt(ridge)), a tile of rows at a time.
Matrix triangle_of_rows(const MatrixIn& x, const Vector& weights, const Vector& ridge) {
  constexpr Index tile_rows = 1024;  // enough for fast products, and the weighted copy stays small
  const auto columns = static_cast<int>(x.cols());
  // LAPACK's block size, which affects only the speed.
  constexpr int panel_columns = 48;
  const int panel = std::min(columns, panel_columns);
  Eigen::MatrixXd triangle = ridge.cwiseSqrt().asDiagonal();
  Eigen::MatrixXd reflectors(panel, columns);
  Eigen::MatrixXd work(panel, columns);
  for (Index first = 0; first < x.rows(); first += tile_rows) {
    const auto size = static_cast<int>(std::min(tile_rows, x.rows() - first));
    Eigen::MatrixXd tile = weights.segment(first, size).cwiseSqrt().asDiagonal() * x.middleRows(first, size);
    LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, size, columns, 0, panel, triangle.data(), columns, tile.data(), size,
                        reflectors.data(), panel, work.data());
    check_interrupt();
  }
  return triangle;
}

/// A cheap proof of good conditioning: scaled to a unit diagonal, M has eigenvalues of at least ridge /
/// diagonal.
bool ridge_dominates(const Vector& diagonal, const Vector& ridge) {
  constexpr double least_ridge_share = 1e-4;  // then M's condition number, so scaled, is at most 1e4 d
  return (ridge.array() > least_ridge_share * diagonal.array()).all();
}

std::optional<Matrix> safe_cholesky(Matrix upper, const Vector& ridge) {
  upper.diagonal() += ridge;
  const bool dominated = ridge_dominates(upper.diagonal(), ridge);
  if (!cholesky_in_place(upper)) return std::nullopt;
  // The 1-norm overstates a dense triangle's condition number by about the root of its size.
  const double allowance = std::sqrt(static_cast<double>(upper.rows()));
  if (!dominated && !(allowance * reciprocal_condition(upper) > cholesky_limit)) return std::nullopt;
  return upper;
}

/// rows R^-1, or with R transposed. `inverse` is R^-1, or empty.
void solve_from_right(const Matrix& upper, const Matrix& inverse, MatrixOut rows, CBLAS_TRANSPOSE transpose) {
  const auto size = static_cast<int>(upper.rows());
  if (size == 0) return;
  constexpr int block_rows = 1024;  // enough for BLAS to run at the speed of a matrix product
  parallel_blocks(rows.rows(), block_rows, [&](Index first, Index count) {
    const bool multiply = inverse.size() > 0;
    (multiply ? cblas_dtrmm : cblas_dtrsm)(CblasRowMajor, CblasRight, CblasUpper, transpose, CblasNonUnit,
                                           static_cast<int>(count), size, 1,
                                           (multiply ? inverse : upper).data(), size, rows.row(first).data(),
                                           static_cast<int>(rows.outerStride()));
  });
}

}  // namespace

bool cholesky_in_place(Matrix& upper) {
  const auto size = static_cast<int>(upper.rows());
  return size == 0 || LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, upper.data(), size) == 0;
}

bool invert_in_place(Matrix& upper) {
  const auto size = static_cast<int>(upper.rows());
  if (!cholesky_in_place(upper)) return false;
  if (size > 0 && LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', size, upper.data(), size) != 0) return false;
  symmetrise(upper);
  return true;
}

void invert_triangle(Matrix& upper) {
  const auto size = static_cast<int>(upper.rows());
  LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', size, upper.data(), size);
}

std::optional<Factor> Factor::of(const MatrixIn& x, const Vector& weights, const Vector& ridge, Matrix gram) {
  if (x.cols() == 0) return Factor(Matrix());
  if (!weights.allFinite()) return std::nullopt;
  if (gram.size() == 0) gram = weighted_gram(x, weights);
  if (auto upper = safe_cholesky(std::move(gram), ridge)) {
    Factor factor(std::move(*upper), true);
    // A product with R^-1 is much quicker than a triangular solve, so it pays where there are many rows.
    constexpr int rows_per_column_to_invert = 4;
    if (x.rows() >= rows_per_column_to_invert * x.cols()) {
      factor.inverse_ = factor.upper_;
      invert_triangle(factor.inverse_);
    }
    return factor;
  }
  Matrix upper = triangle_of_rows(x, weights, ridge);
  // Columns that `redundant_columns` keeps should pass here too, and a condition number can be worse than any
  // one column shows.
  constexpr int rank_margin = 100;
  if (!(reciprocal_condition(upper) > rank_limit / rank_margin)) return std::nullopt;
  return Factor(std::move(upper));
}

std::optional<Factor> Factor::of_matrix(Matrix upper) {
  return cholesky_in_place(upper) ? std::optional(Factor(std::move(upper))) : std::nullopt;
}

Vector Factor::solve(Vector right) const {
  const auto size = static_cast<int>(upper_.rows());
  if (size == 0) return right;
  for (const auto transpose : {CblasTrans, CblasNoTrans}) {
    cblas_dtrsv(CblasRowMajor, CblasUpper, transpose, CblasNonUnit, size, upper_.data(), size, right.data(), 1);
  }
  return right;
}

// NOLINTBEGIN(performance-unnecessary-value-param): a writable Eigen::Ref is passed by value.
void Factor::whiten(MatrixOut rows) const { solve_from_right(upper_, inverse_, rows, CblasNoTrans); }

void Factor::unwhiten(MatrixOut rows) const { solve_from_right(upper_, inverse_, rows, CblasTrans); }
// NOLINTEND(performance-unnecessary-value-param)

Vector Factor::quadratic_forms(Matrix rows) const {
  const auto size = static_cast<int>(upper_.rows());
  if (rows.size() > 0) {
    cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasTrans, CblasNonUnit, static_cast<int>(rows.rows()),
                size, 1, upper_.data(), size, rows.data(), size);
  }
  return rows.rowwise().squaredNorm();
}

std::vector<Index> redundant_columns(const MatrixIn& x, const Vector& weights,
                                     const std::vector<Index>& order) {
  const Vector no_ridge = Vector::Zero(x.cols());
  if (x.cols() == 0 || safe_cholesky(weighted_gram(x, weights), no_ridge)) return {};
  // Gram-Schmidt, twice for each column, on R: its columns have the same angles as those of x.
  const Matrix columns = triangle_of_rows(x, weights, no_ridge).transpose();
  Matrix basis(x.cols(), x.cols());
  Index rank = 0;
  std::vector<Index> redundant;
  for (const Index j : order) {
    Eigen::RowVectorXd rest = columns.row(j);
    for (int pass = 0; pass < 2 && rank > 0; ++pass) {
      rest -= (rest * basis.topRows(rank).transpose()).eval() * basis.topRows(rank);
    }
    if (rest.norm() > rank_limit * columns.row(j).norm()) {
      basis.row(rank++) = rest.normalized();
    } else {
      redundant.push_back(j);
    }
  }
  return redundant;
}

}  // namespace ermine
