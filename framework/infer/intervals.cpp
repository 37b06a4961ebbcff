#include <fmt/format.h>

#include <ermine/fit/local_model.hpp>
#include <ermine/infer/intervals.hpp>
#include <ermine/numerics/testing.hpp>

namespace ermine {
namespace {

/// Rows with equal features break every form but least squares, which needs only that their noise be
/// independent. There, copies are told by a repeated label of a quantity that is otherwise never repeated.
std::vector<Index> independent_rows(const Problem& problem) {
  std::vector<Index> rows = distinct_rows(problem.x());
  if (std::ssize(rows) == problem.rows() || !is_least_squares(problem)) return rows;
  Matrix labelled(problem.rows(), problem.columns() + 1);
  labelled << problem.x(), problem.y;
  rows = distinct_rows(labelled);
  const bool continuous = 10 * distinct_rows(labelled.rightCols(1)).size() > 9 * rows.size();
  return continuous ? rows : index_range(problem.rows());
}

class Inference {
 public:
  Inference(const Model& model, const Problem& problem, const Fit& fitted, const InferOptions& options,
            Intervals& result)
      : scaling_(model.scaling),
        options_(options),
        result_(result),
        problem_(problem),
        fitted_(fitted),
        response_(problem, fitted, options.trace) {
    // Constant columns that the solver kept as zeros have no interval, and would make X'X singular.
    for (Index k = 0; k < problem.penalised(); ++k) {
      if (std::isinf(scaling_.scale()[scaling_.kept()[k]])) continue;
      places_.push_back(k);
      features_.push_back(scaling_.kept()[k]);
    }
    if (std::ssize(places_) < problem.penalised()) {
      std::vector<Index> columns = places_;
      if (problem.intercept()) columns.push_back(problem.penalised());
      problem_.features = std::make_shared<Features>(columns_of(problem.x(), columns), problem.intercept());
      fitted_.w = fitted.w(columns);
    }
    scales_ = scaling_.scale()(features_);
  }

  void run() {
    summarise();
    if (options_.covariance.size() > 0) {
      const Vector inverse = scales_.cwiseInverse();
      precision_.emplace(problem_,
                         options_.covariance.cols() == 1
                             ? Matrix(options_.covariance.col(0)(features_).cwiseProduct(inverse.cwiseAbs2()))
                             : Matrix(inverse.asDiagonal() * options_.covariance(features_, features_) *
                                      inverse.asDiagonal()));
    }
    if (const std::optional<Debiased> debiased = debias()) {
      report(*debiased);
    } else {
      result_.method = "none";
    }
  }

 private:
  void summarise() {
    const auto n = static_cast<double>(problem_.rows());
    result_.n_hat = response_.curvatures.sum();
    result_.df = response_.df;
    result_.trace = response_.trace();
    result_.v_hat = n * response_.psi.squaredNorm() / square(result_.trace);
    if (options_.direction) return;
    const Vector errors = risk_residuals(problem_.y - fitted_.z, response_.psi, result_.df, result_.trace);
    result_.risk = errors.squaredNorm() / n;
    result_.absolute_risk = errors.lpNorm<1>() / n;
  }

  std::optional<Debiased> refuse(const std::string& why) {
    result_.refusal = why;
    return std::nullopt;
  }

  std::optional<Debiased> debias() {
    InferMethod method = options_.method;
    if (method == InferMethod::automatic)
      method = precision_ && !is_least_squares(problem_) ? InferMethod::known : InferMethod::projected;
    const Eigen::ArrayXd squares = response_.psi.cwiseAbs2();
    if (options_.direction && !(square(squares.sum()) >= 12 * squares.square().sum())) {
      return refuse(
          "the fit's errors lie on fewer than about 12 rows, as when the classes are few or all but separated, "
          "and "
          "then no test holds its level. Get more rows, or strengthen the penalty");
    }
    const bool only_rounding =
        squares.sum() <= 1e-26 * fitted_.z.cwiseProduct(response_.curvatures).squaredNorm();
    if (!(result_.trace > 1e-9 * result_.n_hat) || only_rounding) {
      return refuse(
          "the fit is exact, and leaves no residuals from which to judge its error. Look for a feature that "
          "gives the label away, or strengthen the penalty");
    }
    if (method == InferMethod::nodewise) {
      result_.method = "nodewise";
      return debias_nodewise(problem_, response_);
    }
    if (method != InferMethod::projected) {
      if (!precision_)
        throw InputError("", "this method of 'infer' needs the features' covariance",
                         "Give the design a 'covariance' file");
      result_.method = method == InferMethod::known ? "known" : "published";
      return (method == InferMethod::known ? debias_known : debias_as_published)(*precision_, response_);
    }
    const Index fewest_spare = is_least_squares(problem_) ? 1 : 20;
    if (problem_.rows() - problem_.columns() < fewest_spare) {
      return refuse(fmt::format(
          "with an unknown covariance, {} distinct rows and {} features, no method that we know holds its "
          "level. "
          "Give the design a 'covariance' file (unlabelled rows can supply one), or have {} more rows than "
          "coefficients; 'infer.method: nodewise' gives rough intervals that cover too rarely",
          problem_.rows(), problem_.penalised(), fewest_spare));
    }
    result_.method = is_least_squares(problem_) ? "least_squares" : "projected";
    std::optional<Debiased> projected = debias_projected(problem_, response_);
    return projected
               ? projected
               : refuse(
                     "some features are combinations of others. A fit with no penalty names them; drop them");
  }

  [[nodiscard]] Vector by_feature(const Vector& values) const {
    Vector all = Vector::Constant(scaling_.scale().size(), undefined);
    all(features_) = values;
    return all;
  }

  /// That the estimates centre on a multiple of beta rests on near-Gaussian features. Far from that, only the
  /// test of a zero holds. Unless the loss is quadratic, nothing holds for a feature whose variance comes from
  /// a handful of rows (n / kurtosis).
  void withhold_for_heavy_tails(Vector& errors) {
    constexpr double highest_kurtosis = 30;
    constexpr double fewest_rows = 15;
    const auto n = static_cast<double>(problem_.rows());
    const auto x = problem_.x().leftCols(errors.size());
    Eigen::ArrayXd kurtosis = Eigen::ArrayXd::Zero(x.cols());
    for (Index i = 0; i < x.rows(); ++i) kurtosis += x.row(i).transpose().array().square().square();
    kurtosis *= n / column_squares(x).array().square();
    result_.tests_only = options_.direction && (kurtosis > highest_kurtosis).any();
    const auto thin = kurtosis > highest_kurtosis && kurtosis * fewest_rows > n;
    result_.withheld = thin.count();
    errors = thin.select(undefined, errors);
  }

  void report(const Debiased& found) {
    const Vector w = fitted_.w.head(problem_.penalised());
    const Vector estimate = w + found.correction;
    Vector errors = (found.standard_error.array() > 0).select(found.standard_error, undefined);
    if (options_.direction || !is_quadratic(*problem_.loss)) withhold_for_heavy_tails(errors);
    result_.debiased = by_feature(estimate.cwiseQuotient(scales_));
    result_.standard_error = by_feature(errors.cwiseQuotient(scales_));
    result_.critical = critical_value(options_.level, found.dof);
    const double width = result_.tests_only ? undefined : result_.critical;
    result_.lower = result_.debiased - width * result_.standard_error;
    result_.upper = result_.debiased + width * result_.standard_error;
    result_.p_value = result_.debiased.cwiseQuotient(result_.standard_error).unaryExpr([&](double score) {
      return two_sided_p(score, found.dof);
    });
    if (result_.tests_only) {
      result_.index_scale = undefined;
    } else if (options_.direction && found.noise_power > 0) {
      const double power =
          (problem_.x().leftCols(w.size()) * estimate).squaredNorm() / static_cast<double>(problem_.rows());
      result_.index_scale = std::sqrt(power - found.noise_power);
    } else if (options_.direction && precision_) {
      result_.index_scale = index_scale(problem_, fitted_, *precision_, response_);
    }
    if (options_.beta.size() == 0) return;
    const Vector truth = options_.beta(features_).cwiseProduct(scales_).unaryExpr(
        [&](double entry) { return options_.direction && entry != 0 ? entry * result_.index_scale : entry; });
    result_.z_score = by_feature((estimate - truth).cwiseQuotient(errors));
    if (!precision_) return;
    const Debiased published = debias_as_published(*precision_, response_);
    result_.xi_prime = by_feature((w + published.correction - truth).cwiseQuotient(published.standard_error));
    result_.xi = by_feature(xi_scores(*precision_, response_, w - truth));
  }

  const Scaling& scaling_;
  const InferOptions& options_;
  Intervals& result_;
  Problem problem_;
  Fit fitted_;
  Response response_;
  std::vector<Index> places_;    ///< among the solver's coefficients
  std::vector<Index> features_;  ///< among the user's
  Vector scales_;
  std::optional<KnownPrecision> precision_;
};

}  // namespace

Intervals infer(const Model& model, const Fit& fitted, const InferOptions& options) {
  const Problem& problem = model.problem;
  if (!problem.equal_weights())
    throw InputError("", "there is no theory of intervals for weighted rows", "Remove 'weights' or 'infer'");
  Intervals result;
  const std::vector<Index> rows = independent_rows(problem);
  result.repeats = problem.rows() - std::ssize(rows);
  if (result.repeats == 0) {
    Inference(model, problem, fitted, options, result).run();
    return result;
  }
  Matrix x = problem.x()(rows, Eigen::all);
  if (problem.intercept())
    x.leftCols(problem.penalised()).rowwise() -= x.leftCols(problem.penalised()).colwise().mean().eval();
  const Problem distinct{std::make_shared<Features>(std::move(x), problem.intercept()), problem.y(rows),
                         Vector::Ones(std::ssize(rows)), problem.loss, problem.penalty};
  try {
    Inference(model, distinct, fit(distinct, default_tolerance, fitted.w), options, result).run();
  } catch (const ComputeError& error) {
    throw ComputeError(fmt::format("intervals need distinct rows, and on the {} that there are, {}",
                                   rows.size(), error.what()));
  }
  return result;
}

}  // namespace ermine
