#pragma once

#include <ermine/model/design.hpp>
#include <ermine/model/population_error.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

/// How the test error differs at other coefficients: Err(w) - Err(w + change).
struct ErrorDrops {
  Vector drop;
  Vector standard_error;  ///< undefined where the error is exact
  /// The standard error if any test row's slope could have come with any row's features. Empty if exact.
  Vector pooled_error;
};

/// The test error of a model, in the population or on test rows. Coefficients are in the solvers' coordinates.
class TestError {
 public:
  virtual ~TestError() = default;
  [[nodiscard]] virtual const char* evaluated_on() const = 0;
  [[nodiscard]] virtual double at(const Vector& w) const = 0;
  /// True where the noise makes the error infinite, and `at` gives its excess over the true signal's.
  [[nodiscard]] virtual bool is_excess() const { return false; }

  /// Boils each change down to three numbers, so that changes need not be kept. Thread-safe.
  [[nodiscard]] virtual Matrix digest(const Vector& w, const MatrixIn& changes) const = 0;
  /// From the digests of all changes at once. An undefined digest gives an undefined drop.
  [[nodiscard]] virtual ErrorDrops drops(const Vector& w, const Matrix& digests) const = 0;
};

/// These keep references to their arguments.
std::unique_ptr<TestError> error_on_rows(const Model& model, const Metric& metric, const RowsView& test);
std::unique_ptr<TestError> error_in_population(const Model& model, const Metric& metric, const Truth& truth,
                                               const RowMatrix& covariance);

/// The weighted mean of a metric over some predictions; those that are undefined are skipped.
double mean_error(const Metric& metric, const Loss& loss, const Vector& z, const Vector& y,
                  const Vector& weights);

}  // namespace ermine
