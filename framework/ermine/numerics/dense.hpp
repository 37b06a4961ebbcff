#pragma once

#include <Eigen/Core>

#include <ermine/base/array.hpp>

// Eigen types for use inside the framework. They never cross to a plugin.
namespace ermine {

template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = MatrixOf<double>;
using Vector = Eigen::VectorXd;
using MatrixIn = Eigen::Ref<const Matrix>;
using MatrixOut = Eigen::Ref<Matrix>;

inline Eigen::Map<const Matrix> as_matrix(const RowMatrix& matrix) {
  return {matrix.data(), matrix.rows(), matrix.columns()};
}
inline Eigen::Map<const Vector> as_vector(In values) { return {values.data(), std::ssize(values)}; }
inline In in(const Vector& vector) { return {vector.data(), static_cast<std::size_t>(vector.size())}; }
inline Out out(Vector& vector) { return {vector.data(), static_cast<std::size_t>(vector.size())}; }
inline std::vector<double> to_std(const Vector& vector) { return {vector.begin(), vector.end()}; }

// For inner loops: unlike Eigen's, these two use the widest vectors that the processor has.
double dot(In a, In b);
/// sum += factor term
void add_multiple(double factor, In term, Out sum);

/// sum_i weights_i x_ij^2 for each column j; without weights, they are 1.
Vector column_squares(const MatrixIn& x, In weights = {});

/// A copy of these columns.
Matrix columns_of(const MatrixIn& x, const std::vector<Index>& columns);

/// The upper triangle of x' diag(weights) x; the rest is zero. Weights are not negative.
Matrix weighted_gram(const MatrixIn& x, const Vector& weights);

/// rows rows'
Matrix row_products(const MatrixIn& rows);

/// Copies the upper triangle into the lower.
void symmetrise(Matrix& upper);

/// For each row, the first that is equal to it, which may be itself.
std::vector<Index> first_equal_rows(const MatrixIn& x);

/// The first of each set of equal rows.
std::vector<Index> distinct_rows(const MatrixIn& x);

/// The middle one of some values, ignoring undefined ones; 0 if there are none.
double median(std::vector<double> values);

}  // namespace ermine
