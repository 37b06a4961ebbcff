#include <ermine/data/covariance.hpp>
#include <ermine/deletion/leave_one_out.hpp>
#include <ermine/measures/error_expansion.hpp>
#include <ermine/measures/test_error.hpp>
#include <ermine/numerics/surface.hpp>

namespace ermine {
namespace {

/// The expansion serves a change only where it proves its standard error right to this share.
constexpr double expansion_accuracy = 1e-3;

/// For each change, sums over test rows with shares s, whose predictions move by m and whose errors drop by d.
struct DropSums {
  explicit DropSums(Index changes) : sums(Eigen::ArrayXXd::Zero(changes, 4)) {}

  enum Column { s_d, s2_d, s2_d2, s2_m2 };
  Eigen::ArrayXXd sums;
};

/// A digest is the drop and its two standard errors.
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
    const std::shared_ptr<const Expanded> expanded = expanded_at(w);
    if (!expanded->bulk) return digests_from(row_by_row(x_, y_, shares_, w, changes), expanded->usual_slope);
    DropSums total = row_by_row(expanded->x_apart, y_(expanded->bulk->set_apart()),
                                shares_(expanded->bulk->set_apart()), w, changes);
    const ErrorExpansion::Sums bulk = expanded->bulk->sums(changes);
    total.sums.col(DropSums::s_d) += bulk.mean.array();
    total.sums.col(DropSums::s2_d) += bulk.first_power.array();
    total.sums.col(DropSums::s2_d2) += bulk.second_power.array();
    total.sums.col(DropSums::s2_m2) += bulk.squared_moves.array();
    Matrix digests = digests_from(total, expanded->usual_slope);
    std::vector<Index> large;
    for (Index k = 0; k < changes.rows(); ++k) {
      if (!(bulk.doubt[k] <= expansion_accuracy * digests(k, 1))) large.push_back(k);
    }
    if (!large.empty())
      digests(large, Eigen::all) =
          digests_from(row_by_row(x_, y_, shares_, w, changes(large, Eigen::all)), expanded->usual_slope);
    return digests;
  }

  [[nodiscard]] ErrorDrops drops(const Vector& /*w*/, const Matrix& digests) const override {
    return {digests.col(0), digests.col(1), digests.col(2)};
  }

 private:
  struct Expanded {
    Vector w;
    std::optional<ErrorExpansion> bulk;  ///< nothing where every row is evaluated
    Matrix x_apart;
    double usual_slope = 0;  ///< the root mean square slope of the test rows' errors
  };

  /// Exact deletions get an expansion only if its mean is exact too.
  std::shared_ptr<const Expanded> expanded_at(const Vector& w) const {
    const std::lock_guard lock(mutex_);
    if (expanded_ && expanded_->w == w) return expanded_;
    auto found = std::make_shared<Expanded>(Expanded{w});
    const ErrorExpansion::Errors errors_at = [&](const Vector& z) {
      Vector errors(z.size());
      metric_.error(*model_.problem.loss, in(z), in(y_), out(errors));
      return errors;
    };
    const Vector z = x_ * w;
    if (metric_.traits().continuous) {
      const double step = 1e-6 * z.norm() / std::sqrt(static_cast<double>(z.size())) + 1e-9;
      const Vector slopes = (errors_at(z.array() + step) - errors_at(z.array() - step)) / (2 * step);
      found->usual_slope = std::sqrt(shares_.dot(slopes.cwiseAbs2()));
    }
    if (very_tall(model_.problem) && x_.rows() >= 50 * x_.cols() && metric_.traits().continuous) {
      if (too_tall_for_exact(model_.problem) || ErrorExpansion::is_quadratic(errors_at, z)) {
        found->bulk.emplace(errors_at, x_, z, shares_);
        found->x_apart = x_(found->bulk->set_apart(), Eigen::all);
      }
    }
    return expanded_ = std::move(found);
  }

  [[nodiscard]] DropSums row_by_row(const Matrix& x, const Vector& labels, const Vector& all_shares,
                                    const Vector& w, const MatrixIn& changes) const {
    constexpr Index tile_rows = 1024;
    DropSums total(changes.rows());
    for (Index first = 0; first < x.rows(); first += tile_rows) {
      const Index size = std::min(tile_rows, x.rows() - first);
      const Vector shares = all_shares.segment(first, size);
      const In y = in(labels).subspan(first, size);
      const Vector z = x.middleRows(first, size) * w;
      const Matrix moves = changes * x.middleRows(first, size).transpose();
      Vector before(size);
      Vector after(size);
      Vector moved(size);
      metric_.error(*model_.problem.loss, in(z), y, out(before));
      for (Index k = 0; k < changes.rows(); ++k) {
        moved = z + moves.row(k).transpose();
        metric_.error(*model_.problem.loss, in(moved), y, out(after));
        after = shares.cwiseProduct(before - after);
        total.sums.row(k) +=
            Eigen::Array<double, 1, 4>(after.sum(), after.dot(shares), after.squaredNorm(),
                                       moves.row(k).cwiseProduct(shares.transpose()).squaredNorm());
      }
    }
    return total;
  }

  [[nodiscard]] Matrix digests_from(const DropSums& total, double usual_slope) const {
    const auto sum = [&](DropSums::Column column) { return total.sums.col(column); };
    const auto mean = sum(DropSums::s_d);
    const Eigen::ArrayXd second =
        (sum(DropSums::s2_d2) - 2 * mean * sum(DropSums::s2_d) + mean.square() * squared_shares_).max(0);
    const auto count = static_cast<double>(x_.rows());
    Matrix digests(mean.size(), 3);
    digests.col(0) = mean;
    digests.col(1) = (second * (count > 1 ? count / (count - 1) : undefined)).sqrt();
    digests.col(2) = usual_slope * sum(DropSums::s2_m2).sqrt();
    return digests;
  }

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Expanded> expanded_;
  const Metric& metric_;
  const Model& model_;
  Matrix x_;
  Vector y_;
  Vector shares_;
  double squared_shares_ = shares_.squaredNorm();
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
