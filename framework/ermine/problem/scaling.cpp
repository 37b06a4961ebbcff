#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/random.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/problem/scaling.hpp>

namespace ermine {
namespace {

ERMINE_VECTORISED void add_moments(const double* row, const double* centre, double* sums, double* squares,
                                   double* farthest, Index count) {
#pragma omp simd
  for (Index j = 0; j < count; ++j) {
    sums[j] += row[j] - centre[j];
    squares[j] += square(row[j] - centre[j]);
    const double distance = std::abs(row[j] - centre[j]);
    farthest[j] = distance > farthest[j] ? distance : farthest[j];
  }
}

/// Row 0: the mean of x - centre. Row 1: its mean square. Row 2: its greatest size.
Matrix moments_about(const Eigen::Map<const Matrix>& x, const Vector& centre) {
  // The number of parts depends on the matrix alone, so the sums are the same for any number of threads.
  constexpr int fewest_entries_for_threads = 100000;
  constexpr int parts_if_large = 4;
  const Index shares = x.size() > fewest_entries_for_threads ? parts_if_large : 1;
  std::vector<Matrix> sums(shares, Matrix::Zero(3, x.cols()));
  parallel_for(shares, [&](Index share) {
    for (Index i = x.rows() * share / shares; i < x.rows() * (share + 1) / shares; ++i) {
      add_moments(x.row(i).data(), centre.data(), sums[share].row(0).data(), sums[share].row(1).data(),
                  sums[share].row(2).data(), x.cols());
    }
  });
  for (Index share = 1; share < shares; ++share) {
    sums[0].topRows(2) += sums[share].topRows(2);
    sums[0].row(2) = sums[0].row(2).cwiseMax(sums[share].row(2));
  }
  sums[0].topRows(2) /= static_cast<double>(x.rows());
  return sums[0];
}

}  // namespace

Scaling::Scaling(const Eigen::Map<const Matrix>& x, const Vector& weights, ScalingOptions options,
                 const Penalty& penalty)
    : intercept_(options.intercept), centre_(Vector::Zero(x.cols())), scale_(Vector::Ones(x.cols())) {
  // Summing about the first row gives a constant column its own value as its mean, exactly.
  if (intercept_) centre_ = x.row(0).transpose() + moments_about(x, x.row(0).transpose()).row(0).transpose();
  const Matrix moments = moments_about(x, centre_);
  const Vector rms = moments.row(1).cwiseSqrt().transpose();
  const std::optional<double> ridge = ridge_strength(penalty);
  for (Index j = 0; j < x.cols(); ++j) {
    constexpr double largest_scale = 1e150;  // its square, summed over the rows, must not overflow
    if (!(rms[j] < largest_scale)) {
      throw InputError("",
                       fmt::format("feature {} holds values that are not finite, or are above 1e150", j + 1),
                       "Mend or rescale it");
    }
    // A spread within two roundings of the mean is no spread.
    const bool is_constant = rms[j] <= 2 * epsilon * std::abs(centre_[j]);
    if (is_constant) constant_.push_back(j);
    if (is_constant || options.standardize) scale_[j] = is_constant ? infinity : rms[j];
    // Other penalties may count on a coefficient's place, so there a constant column stays, as zeros.
    if (!is_constant || !ridge) kept_.push_back(j);
  }
  if (options.may_hold_errors) wild_ = find_wild_columns(x, intercept_, rms, moments.row(2).transpose());
  if (options.standardize && !wild_.empty()) scale_without(x, rows_of(wild_));
  if (!intercept_ && !options.standardize && std::ssize(kept_) == x.cols()) {
    features_ = std::make_shared<Features>(x, rms);
  } else {
    require_memory(2 * static_cast<double>(x.size()), "", "a standardised copy of the rows");
    features_ = std::make_shared<Features>(transform(x), intercept_);
  }
  if (ridge == 0) leave_out_redundant(x, weights);
  if (!ridge && penalty.elastic() && penalty.elastic()->l2 == 0) leave_out_equal(x);
  if (features_->x().cols() == 0) throw InputError("", "every feature is zero", "Give features that vary");
}

void Scaling::scale_without(const Eigen::Map<const Matrix>& x, const std::vector<Index>& rows) {
  require_memory(2 * static_cast<double>(x.size()), "", "a copy of the rows without the wild ones");
  Matrix others = x(rows_other_than(rows, x.rows()), Eigen::all);
  if (intercept_) {
    others.rowwise() -= others.row(0).eval();  // so that a constant column becomes 0 exactly
    others.rowwise() -= others.colwise().mean().eval();
  }
  const Eigen::ArrayXd rms = (column_squares(others) / static_cast<double>(others.rows())).cwiseSqrt();
  // A column that varies only in those rows keeps the scale that they give it.
  scale_ = (rms > 0 && scale_.array().isFinite()).select(rms, scale_);
}

void Scaling::leave_out_redundant(const Eigen::Map<const Matrix>& x, const Vector& weights) {
  const Index columns = features_->x().cols();
  const auto refuse_if = [&](bool too_few_rows) {
    if (!too_few_rows) return;
    throw InputError(
        "", fmt::format("{} rows cannot determine {} coefficients without a penalty", x.rows(), columns),
        "Add one, such as ridge");
  };
  refuse_if(columns > 2 * x.rows());  // not worth a search for repeats
  std::vector<Index> order = index_range(columns);
  if (intercept_) std::rotate(order.begin(), order.end() - 1, order.end());
  const std::vector<Index> repeats = redundant_columns(features_->x(), weights, order);
  if (repeats.empty()) return;
  refuse_if(columns - std::ssize(repeats) == x.rows());
  for (const Index j : repeats) redundant_.push_back(kept_[j]);
  std::erase_if(kept_, [&](Index j) { return std::binary_search(redundant_.begin(), redundant_.end(), j); });
  features_ = std::make_shared<Features>(transform(x), intercept_);
}

void Scaling::leave_out_equal(const Eigen::Map<const Matrix>& x) {
  // Columns that are equal up to sign have the same product with a random vector, and so are neighbours in its
  // order.
  const auto columns = features_->x().leftCols(std::ssize(kept_));
  Vector probe(x.rows());
  Random random(0, "equal columns");
  for (double& entry : probe) entry = random.uniform() - 0.5;
  const Vector keys = (columns.transpose() * probe).cwiseAbs();
  const std::vector<Index> order = ascending_order(in(keys));
  std::vector<char> dropped(kept_.size());
  for (std::size_t k = 1, first = 0; k < order.size(); ++k) {
    const Index a = order[first];
    const Index b = order[k];
    constexpr double key_tolerance = 1e-9;     // only a quick filter, so it is loose
    constexpr double column_rounding = 1e-13;  // what centring and scaling may leave between equal columns
    const bool same =
        keys[a] > 0 && keys[b] - keys[a] < key_tolerance * keys[b] &&
        std::min((columns.col(a) - columns.col(b)).norm(), (columns.col(a) + columns.col(b)).norm()) <
            column_rounding * columns.col(a).norm();
    if (same) {
      dropped[std::max(a, b)] = 1;
      equal_.insert(equal_.end(), {a, b});
    }
    if (!same || b < a) first = k;
  }
  if (equal_.empty()) return;
  std::sort(equal_.begin(), equal_.end());
  equal_.erase(std::unique(equal_.begin(), equal_.end()), equal_.end());
  std::erase_if(kept_, [&](Index j) { return dropped[j] != 0; });
  features_ = std::make_shared<Features>(transform(x), intercept_);
}

Matrix Scaling::transform(const MatrixIn& rows) const {
  const Index kept = std::ssize(kept_);
  Matrix result(rows.rows(), kept + (intercept_ ? 1 : 0));
  constexpr int block_entries = 65536;  // enough work to repay handing a block to a thread
  parallel_blocks(rows.rows(), 1 + block_entries / rows.cols(), [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      for (Index k = 0; k < kept; ++k)
        result(i, k) = (rows(i, kept_[k]) - centre_[kept_[k]]) / scale_[kept_[k]];
      if (intercept_) result(i, kept) = 1;
    }
  });
  return result;
}

Vector Scaling::intercept_form() const {
  Vector form = Vector::Constant(features_->x().cols(), intercept_ ? 1 : 0);
  form.head(std::ssize(kept_)) = -centre_(kept_).cwiseQuotient(scale_(kept_));
  return form;
}

Matrix Scaling::to_user(const MatrixIn& coefficients) const {
  const Index features = scale_.size();
  Matrix user = Matrix::Zero(coefficients.rows(), features + 1);
  for (Index i = 0; i < user.rows(); ++i) {
    for (Index k = 0; k < std::ssize(kept_); ++k) user(i, kept_[k]) = coefficients(i, k) / scale_[kept_[k]];
  }
  if (intercept_) user.col(features) = coefficients * intercept_form();
  return user;
}

}  // namespace ermine
