#include <fmt/format.h>

#include <ermine/infer/assumptions.hpp>
#include <ermine/infer/debias.hpp>
#include <ermine/infer/debiased_intervals.hpp>
#include <ermine/infer/deletion_intervals.hpp>
#include <ermine/problem/local_model.hpp>

namespace ermine {
namespace {

/// The scores of classes and counts must be spread over about so many rows, or no test holds its level.
constexpr double fewest_rows_with_errors = 12;
/// With an unknown covariance, the rows beyond the number of coefficients. Least squares needs only one.
constexpr Index fewest_spare_rows = 20;
/// Above this kurtosis of any feature, intervals for a direction do not hold. On spam they covered 74%.
constexpr double heavy_kurtosis = 30;
/// A feature gets no test if its variance comes from fewer rows than this, and its kurtosis shows that this is
/// not merely because the file is short. A dummy for one row in ten has a kurtosis of 8.
constexpr double fewest_rows_of_feature = 15;
constexpr double rare_kurtosis = 7;
/// Scores or a trace this small, beside their natural size, are rounding.
constexpr double rounding_of_squares = 1e-26;
constexpr double rounding_of_trace = 1e-9;

FitResponse summarise(const Problem& problem, const Fit& fitted, const Response& response, bool single_index) {
  const auto n = static_cast<double>(problem.rows());
  FitResponse summary{response.curvatures.sum(), response.df, response.trace()};
  summary.v_hat = n * response.psi.squaredNorm() / square(summary.trace);
  if (single_index) return summary;
  const Vector errors = risk_residuals(problem.y - fitted.z, response.psi, summary.df, summary.trace);
  summary.risk = errors.squaredNorm() / n;
  summary.absolute_risk = errors.lpNorm<1>() / n;
  return summary;
}

class Inference {
 public:
  Inference(const Model& model, const Fit& fitted, const InferOptions& options, Intervals& result)
      : options_(options),
        result_(result),
        problem_(model.problem),
        fitted_(fitted),
        response_(model.problem, fitted, options.trace) {
    // Constant columns that the solver kept as zeros have no interval, and would make X'X singular.
    const Scaling& scaling = model.scaling;
    std::vector<Index> columns;
    for (Index k = 0; k < problem_.penalised(); ++k) {
      if (std::isinf(scaling.scale()[scaling.kept()[k]])) continue;
      columns.push_back(k);
      features_.push_back(scaling.kept()[k]);
    }
    if (std::ssize(columns) < problem_.penalised()) {
      if (problem_.intercept()) columns.push_back(problem_.penalised());
      problem_.features = std::make_shared<Features>(columns_of(problem_.x(), columns), problem_.intercept());
      fitted_.w = fitted.w(columns);
    }
    scales_ = scaling.scale()(features_);
  }

  void run() {
    result_.response = summarise(problem_, fitted_, response_, options_.single_index);
    if (options_.covariance.size() > 0) precision_.emplace(problem_, covariance_of_columns());
    const InferMethod method = choose_method();
    result_.refusal = obstacle(method);
    if (!result_.refusal.empty()) return;
    if (const std::optional<Debiased> debiased = debias(method)) {
      report(*debiased);
    } else {
      result_.method = "none";
      result_.refusal = "some features are combinations of others. A fit with no penalty names them; drop them";
    }
  }

 private:
  [[nodiscard]] Matrix covariance_of_columns() const {
    const Vector inverse = scales_.cwiseInverse();
    if (options_.covariance.cols() == 1)
      return options_.covariance.col(0)(features_).cwiseProduct(inverse.cwiseAbs2());
    return inverse.asDiagonal() * options_.covariance(features_, features_) * inverse.asDiagonal();
  }

  [[nodiscard]] InferMethod choose_method() const {
    if (options_.method == InferMethod::automatic)
      return precision_ && !is_least_squares(problem_) ? InferMethod::known : InferMethod::projected;
    if (!precision_ && (options_.method == InferMethod::known || options_.method == InferMethod::published)) {
      throw InputError("", "this method of 'infer' needs the features' covariance",
                       "Give the design a 'covariance' file");
    }
    return options_.method;
  }

  /// Why this method can give no intervals; "" if it can.
  [[nodiscard]] std::string obstacle(InferMethod method) const {
    if (features_.empty()) return "no feature varies";
    const Eigen::ArrayXd squares = response_.psi.cwiseAbs2();
    if (options_.single_index && !(square(squares.sum()) >= fewest_rows_with_errors * squares.square().sum())) {
      return fmt::format(
          "the fit's errors lie on fewer than about {} rows, and then no test holds its level. That happens "
          "with a "
          "rare class, classes that are all but separated, or a few large counts. Use fewer features, or more "
          "rows",
          fewest_rows_with_errors);
    }
    if (!(response_.trace() > rounding_of_trace * result_.response.n_hat) ||
        squares.sum() <= rounding_of_squares * fitted_.z.cwiseProduct(response_.curvatures).squaredNorm()) {
      return exact_fit_refusal;
    }
    const Index fewest_spare = is_least_squares(problem_) ? 1 : fewest_spare_rows;
    if (method == InferMethod::projected && problem_.rows() - problem_.columns() < fewest_spare) {
      return fmt::format(
          "with {} rows, {} features and an unknown covariance, no method that we know holds its level. Use "
          "fewer "
          "features, or give the design a 'covariance' file (unlabelled rows can supply one). 'infer.method: "
          "nodewise' gives rough intervals that cover too rarely",
          problem_.rows(), problem_.penalised());
    }
    if (!options_.synthetic && has_near_copies(problem_, fitted_.z, response_.psi)) {
      return "de-biased intervals need independent rows, and many rows here are copies or near-copies of "
             "others, "
             "with like errors. Keep one row of each such set";
    }
    return "";
  }

  std::optional<Debiased> debias(InferMethod method) {
    switch (method) {
      case InferMethod::nodewise:
        result_.method = "nodewise";
        return debias_nodewise(problem_, response_);
      case InferMethod::known:
        result_.method = "known";
        return debias_known(*precision_, response_);
      case InferMethod::published:
        result_.method = "published";
        return debias_as_published(*precision_, response_);
      default:
        result_.method = is_least_squares(problem_) ? "least_squares" : "projected";
        return debias_projected(problem_, response_);
    }
  }

  [[nodiscard]] Vector by_feature(const Vector& values) const {
    Vector all = Vector::Constant(result_.estimate.size(), undefined);
    all(features_) = values;
    return all;
  }

  /// That the estimates centre on a multiple of beta rests on near-Gaussian features. Far from that, only the
  /// test of a zero holds. Nothing holds for a feature whose variance comes from a handful of rows, unless the
  /// loss is quadratic and the noise is known to have one spread.
  void withhold_for_heavy_tails() {
    if (options_.synthetic && !options_.single_index && is_quadratic(*problem_.loss)) return;
    const Vector kurtosis = kurtosis_of_columns(problem_);
    result_.tests_only = options_.single_index && kurtosis.maxCoeff() > heavy_kurtosis;
    for (Index k = 0; k < kurtosis.size(); ++k) {
      const bool rare = kurtosis[k] > (options_.synthetic ? heavy_kurtosis : rare_kurtosis);
      if (rare && static_cast<double>(problem_.rows()) < fewest_rows_of_feature * kurtosis[k])
        result_.withheld[features_[k]] = Withheld::few_rows;
    }
  }

  void withhold_for_unequal_spread() {
    const SpreadByColumn spread = spread_by_column(problem_, response_.psi);
    for (Index k = 0; k < spread.ratio.size(); ++k) {
      Withheld& withheld = result_.withheld[features_[k]];
      if (spread.plainly_unequal[k] != 0 && withheld == Withheld::no) withheld = Withheld::unequal_spread;
    }
  }

  void report(const Debiased& found) {
    const Vector w = fitted_.w.head(problem_.penalised());
    const Vector estimate = w + found.correction;
    for (Index k = 0; k < w.size(); ++k)
      result_.withheld[features_[k]] = found.standard_error[k] > 0 ? Withheld::no : Withheld::no_residuals;
    withhold_for_heavy_tails();
    if (!options_.synthetic) withhold_for_unequal_spread();
    result_.estimate = by_feature(estimate.cwiseQuotient(scales_));
    Vector errors = found.standard_error;
    if (!options_.synthetic && options_.single_index)
      errors.array() *= curvature_imbalance(problem_, response_.curvatures).array().sqrt();
    result_.standard_error = by_feature(errors.cwiseQuotient(scales_));
    // The noise level is estimated from the rows that the fit has left free, which in a short file are few.
    const double spare = std::max(1.0, static_cast<double>(problem_.rows()) - response_.df);
    result_.dof.setConstant(options_.synthetic ? found.dof : std::min(found.dof, spare));
    result_.conclude(options_.level);
    if (result_.direction && !result_.tests_only) result_.index_scale = find_index_scale(found, estimate);
    if (options_.beta.size() > 0) compare_with_truth(w);
  }

  [[nodiscard]] double find_index_scale(const Debiased& found, const Vector& estimate) const {
    if (found.noise_power > 0) {
      const double power = (problem_.x().leftCols(estimate.size()) * estimate).squaredNorm();
      return std::sqrt(power / static_cast<double>(problem_.rows()) - found.noise_power);
    }
    return precision_ ? index_scale(problem_, fitted_, *precision_, response_) : undefined;
  }

  void compare_with_truth(const Vector& w) {
    const bool rescaled = result_.direction && options_.signal > 0;
    result_.beta = Vector::Constant(result_.estimate.size(), undefined);
    result_.beta.head(options_.beta.size()) = options_.beta / (rescaled ? options_.signal : 1);
    const Vector centres = result_.beta.unaryExpr(
        [&](double entry) { return result_.direction && entry != 0 ? entry * result_.index_scale : entry; });
    result_.z_score = (result_.estimate - centres).cwiseQuotient(result_.standard_error);
    if (!precision_) return;
    const Vector errors = w - centres(features_).cwiseProduct(scales_);
    const Debiased published = debias_as_published(*precision_, response_);
    result_.xi_prime = by_feature((errors + published.correction).cwiseQuotient(published.standard_error));
    result_.xi = by_feature(xi_scores(*precision_, response_, errors));
  }

  const InferOptions& options_;
  Intervals& result_;
  Problem problem_;
  Fit fitted_;
  Response response_;
  std::vector<Index> features_;  ///< the user's feature for each penalised column of `problem_`
  Vector scales_;
  std::optional<KnownPrecision> precision_;
};

}  // namespace

FitResponse response_of(const Problem& problem, const Fit& fitted, const InferOptions& options) {
  if (!problem.equal_weights() || !fitted.unique) return {};
  return summarise(problem, fitted, Response(problem, fitted, options.trace), options.single_index);
}

Intervals debiased_intervals(const Model& model, const Fit& fitted, const Groups& groups,
                             const InferOptions& options) {
  Intervals result(model.scaling.scale().size());
  result.rows = model.problem.rows();
  result.direction = options.single_index;
  if (!groups.empty() && std::ssize(groups) < model.problem.rows()) {
    result.refusal = "de-biased intervals need independent rows, and these come in groups. Use fewer features";
  } else if (!model.problem.equal_weights()) {
    result.refusal = "de-biased intervals need rows of equal weight. Use fewer features";
  } else {
    Inference(model, fitted, options, result).run();
  }
  return result;
}

}  // namespace ermine
