#include <ermine/data/covariance.hpp>
#include <ermine/loo/leave_one_out.hpp>
#include <ermine/loo/test_error.hpp>
#include <ermine/numerics/surface.hpp>

namespace ermine {
namespace {

/// A digest is the drop and its standard error.
class ErrorOnRows : public TestError {
 public:
  ErrorOnRows(const Model& model, const Metric& metric, const RowsView& test)
      : metric_(metric),
        model_(model),
        x_(model.scaling.transform(test.x)),
        y_(as_vector(test.y)),
        shares_(test.unit_weights() / static_cast<double>(test.x.rows())) {}

  [[nodiscard]] const char* evaluated_on() const override { return "test"; }
  [[nodiscard]] double at(const Vector& w) const override {
    return mean_error(metric_, *model_.problem.loss, x_ * w, y_, shares_);
  }

  [[nodiscard]] Matrix digest(const Vector& w, const MatrixIn& changes) const override {
    if (!too_tall_for_exact(model_.problem) || x_.rows() < 50 * x_.cols() || !metric_.traits().continuous)
      return row_by_row(w, changes);
    const std::shared_ptr<const Expansion> expansion = expansion_at(w);
    const auto forms = [&](const Matrix& form) {
      return Vector((changes * form).cwiseProduct(changes).rowwise().sum());
    };
    Matrix digests = Matrix::Zero(changes.rows(), 3);
    digests.col(0) = -(changes * expansion->gradient + forms(expansion->hessian) / 2);
    digests.col(1) = forms(expansion->covariance).cwiseMax(0).cwiseSqrt();
    const Vector moves = forms(expansion->gram);
    std::vector<Index> large;
    for (Index k = 0; k < moves.size(); ++k) {
      if (!(moves[k] < square(expansion->step))) large.push_back(k);
    }
    if (!large.empty()) digests(large, Eigen::all) = row_by_row(w, changes(large, Eigen::all));
    return digests;
  }

  [[nodiscard]] ErrorDrops drops(const Vector& /*w*/, const Matrix& digests) const override {
    return {digests.col(0), digests.col(1)};
  }

 private:
  /// On very tall data, n times the test rows is too much work. There, a change that moves the test predictions
  /// by less than a thousandth of their spread gets the error's expansion to second order.
  struct Expansion {
    Vector w;
    double step;
    Vector gradient;
    Matrix hessian;
    Matrix covariance;  ///< of the gradient, as a mean over test rows
    Matrix gram;
  };

  std::shared_ptr<const Expansion> expansion_at(const Vector& w) const {
    const std::lock_guard lock(mutex_);
    if (expansion_ && expansion_->w == w) return expansion_;
    const Vector z = x_ * w;
    const double step = 1e-3 * std::sqrt((z.array() - z.mean()).square().mean());
    const auto errors_at = [&](double shift) {
      Vector errors(z.size());
      metric_.error(*model_.problem.loss, in(Vector(z.array() + shift)), in(y_), out(errors));
      return errors;
    };
    const Vector slopes = (errors_at(step) - errors_at(-step)) / (2 * step);
    const Vector curvatures = (errors_at(step) + errors_at(-step) - 2 * errors_at(0)) / square(step);
    const Vector gradient = x_.transpose() * shares_.cwiseProduct(slopes);
    const Matrix spread = shares_.asDiagonal() * ((slopes.asDiagonal() * x_).rowwise() - gradient.transpose());
    const auto form = [&](const Vector& weights) {
      return Matrix(x_.transpose() * Matrix(weights.asDiagonal() * x_));
    };
    return expansion_ =
               std::make_shared<Expansion>(Expansion{w, step, gradient, form(shares_.cwiseProduct(curvatures)),
                                                     spread.transpose() * spread, form(shares_)});
  }

  [[nodiscard]] Matrix row_by_row(const Vector& w, const MatrixIn& changes) const {
    constexpr Index tile_rows = 1024;
    Matrix sums = Matrix::Zero(changes.rows(), 3);  // of s d, s^2 d and s^2 d^2, for shares s and drops d
    for (Index first = 0; first < x_.rows(); first += tile_rows) {
      const Index size = std::min(tile_rows, x_.rows() - first);
      const auto shares = shares_.segment(first, size);
      const In y = in(y_).subspan(first, size);
      const Vector z = x_.middleRows(first, size) * w;
      const Matrix moves = changes * x_.middleRows(first, size).transpose();
      Vector before(size);
      Vector after(size);
      Vector moved(size);
      metric_.error(*model_.problem.loss, in(z), y, out(before));
      for (Index k = 0; k < changes.rows(); ++k) {
        moved = z + moves.row(k).transpose();
        metric_.error(*model_.problem.loss, in(moved), y, out(after));
        after = shares.cwiseProduct(before - after);
        sums.row(k) += Eigen::RowVector3d(after.sum(), after.dot(shares), after.squaredNorm());
      }
    }
    const auto count = static_cast<double>(x_.rows());
    const auto mean = sums.col(0).array();
    const Vector variance =
        sums.col(2).array() - 2 * mean * sums.col(1).array() + mean.square() * shares_.squaredNorm();
    sums.col(1) = (variance.cwiseMax(0) * (count > 1 ? count / (count - 1) : undefined)).cwiseSqrt();
    return sums;
  }

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Expansion> expansion_;
  const Metric& metric_;
  const Model& model_;
  Matrix x_;
  Vector y_;
  Vector shares_;
};

/// A digest is an Overlap.
class ErrorInPopulation : public TestError {
 public:
  ErrorInPopulation(const Model& model, const Metric& metric, const Truth& truth, const RowMatrix& covariance)
      : model_(model),
        error_(metric, *model.problem.loss, truth.population),
        direction_(as_vector(truth.beta)) {
    if (!covariance.empty()) {
      root_ = covariance_root(covariance, "");
      direction_ = as_matrix(root_).transpose() * as_vector(truth.beta);
    }
    direction_.normalize();
  }

  [[nodiscard]] const char* evaluated_on() const override { return "population"; }
  [[nodiscard]] bool is_excess() const override { return error_.is_excess(); }
  [[nodiscard]] double at(const Vector& w) const override {
    const Matrix overlap = digest(w, Matrix::Zero(1, w.size()));
    return error_({overlap(0, 0), overlap(0, 1), overlap(0, 2)});
  }

  [[nodiscard]] Matrix digest(const Vector& w, const MatrixIn& changes) const override {
    const Index features = direction_.size();
    Matrix user = model_.scaling.to_user(changes);
    user.rowwise() += model_.scaling.to_user(w.transpose()).row(0);
    if (!root_.empty()) user.leftCols(features) = user.leftCols(features) * as_matrix(root_);
    Matrix overlaps(user.rows(), 3);
    for (Index k = 0; k < user.rows(); ++k) {
      const auto slopes = user.row(k).head(features).transpose();
      const double m = slopes.dot(direction_);
      overlaps.row(k) << m, (slopes - m * direction_).norm(), user(k, features);
    }
    return overlaps;
  }

  [[nodiscard]] ErrorDrops drops(const Vector& w, const Matrix& digests) const override {
    const Matrix own = digest(w, Matrix::Zero(1, w.size()));
    std::vector<Point3> points{{own(0, 0), own(0, 1), own(0, 2)}};
    for (Index k = 0; k < digests.rows(); ++k) {
      points.push_back(digests.row(k).allFinite() ? Point3{digests(k, 0), digests(k, 1), digests(k, 2)}
                                                  : points[0]);
    }
    const auto error_at = [&](const Point3& point) { return error_({point[0], point[1], point[2]}); };
    const std::vector<double> errors = evaluate_nearby(error_at, points, 1e-9);
    ErrorDrops result{Vector(digests.rows()), Vector::Constant(digests.rows(), undefined)};
    for (Index k = 0; k < digests.rows(); ++k) {
      result.drop[k] = digests.row(k).allFinite() ? errors[0] - errors[k + 1] : undefined;
    }
    return result;
  }

 private:
  const Model& model_;
  PopulationError error_;
  RowMatrix root_;    ///< L, with L L' the covariance; empty for the identity
  Vector direction_;  ///< of L' beta
};

}  // namespace

std::unique_ptr<TestError> error_on_rows(const Model& model, const Metric& metric, const RowsView& test) {
  return std::make_unique<ErrorOnRows>(model, metric, test);
}

std::unique_ptr<TestError> error_in_population(const Model& model, const Metric& metric, const Truth& truth,
                                               const RowMatrix& covariance) {
  return std::make_unique<ErrorInPopulation>(model, metric, truth, covariance);
}

double mean_error(const Metric& metric, const Loss& loss, const Vector& z, const Vector& y,
                  const Vector& weights) {
  Vector errors(z.size());
  metric.error(loss, in(z), in(y), out(errors));
  const auto known = z.array().isFinite();
  return known.select(weights.cwiseProduct(errors), 0).sum() / known.select(weights, 0).sum();
}

}  // namespace ermine
