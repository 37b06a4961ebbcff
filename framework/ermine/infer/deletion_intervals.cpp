#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/deletion/group_deletions.hpp>
#include <ermine/deletion/leave_one_out.hpp>
#include <ermine/infer/deletion_intervals.hpp>
#include <ermine/infer/safeguards.hpp>
#include <ermine/problem/copies.hpp>
#include <ermine/solve/determined_fit.hpp>

namespace ermine {
namespace {

/// For classes and counts. With fewer, the unpenalised estimate is too large, and soon not finite.
constexpr Index rows_for_a_coefficient = 10;
/// Where a loss's straight stretches leave a direction open, this settles it, and moves no other by 1e-8.
constexpr double faint_ridge = 1e-10;
/// 1 - leverage is known no better than this.
constexpr double least_gap = 1e-14;
/// Residuals, or a variance, below this share of their natural size squared are rounding.
constexpr double rounding_share = 1e-22;

constexpr const char* not_unique_refusal = "the fit with no penalty is not unique";

Intervals refusal(Index features, std::string why) {
  Intervals refused(features);
  refused.refusal = std::move(why);
  return refused;
}

/// The deletions of a fit that its rows determine, and the intervals that follow.
class Jackknife {
 public:
  Jackknife(const Model& model, const DeterminedFit& determined, const Groups& groups, Intervals& result)
      : scaling_(model.scaling),
        columns_(determined.columns),
        problem_(determined_part(model.problem, determined)),
        groups_(groups_among(groups, determined.rows, model.problem.rows())),
        result_(result) {
    fitted_.w = determined.w(columns_);
    fitted_.z = problem_.x() * fitted_.w;
    if (groups_.empty()) result.copies = merge_copies(problem_, fitted_.z);
    local_ = LocalModel::active(problem_, fitted_.w, fitted_.z);
    if (local_) return;
    problem_.penalty = std::make_shared<ElasticPenalty>(ElasticWeights{0, faint_ridge});
    fitted_ = fit(problem_, to_rounding, fitted_.w);
    local_ = LocalModel::active(problem_, fitted_.w, fitted_.z);
  }

  /// Why there can be no intervals; "" if there can.
  [[nodiscard]] std::string obstacle() const {
    if (!local_) return not_unique_refusal;
    if (groups_.size() == 1) return "all rows are in one group, so nothing is left once it is deleted";
    const bool exact = local_->slopes.squaredNorm() <=
                       rounding_share * local_->curvatures.cwiseProduct(local_->z).squaredNorm();
    return exact || problem_.rows() <= problem_.columns() ? exact_fit_refusal : "";
  }

  void run() {
    // Row i's entry is u_i, the response of each coefficient to that row's slope.
    Matrix responses = local_->whitened;
    local_->factor.unwhiten(responses);
    responses = in_user_units(responses);
    const Variances found = groups_.empty() ? variances_by_row(responses) : variances_by_group(responses);
    result_.standard_error = found.variance.cwiseSqrt();
    result_.dof = found.dof;
    result_.groups = std::ssize(groups_);

    const Vector textbook = column_squares(responses, in(local_->curvatures));
    const double dispersion = local_->slopes.squaredNorm() / local_->curvatures.dot(problem_.weights);
    for (Index j = 0; j < textbook.size(); ++j) {
      if (!(found.variance[j] > rounding_share * dispersion * textbook[j])) withhold(j, Withheld::no_residuals);
    }
  }

 private:
  /// The same rows, with 0 for the columns that the fit left out.
  [[nodiscard]] Matrix in_all_columns(const Matrix& rows) const {
    Matrix all = Matrix::Zero(rows.rows(), scaling_.features()->x().cols());
    if (rows.rows() > 0) all(Eigen::all, columns_) = rows;
    return all;
  }
  [[nodiscard]] Matrix in_user_units(const Matrix& rows) const {
    return scaling_.to_user(in_all_columns(rows));
  }

  void withhold(Index j, Withheld reason) {
    if (result_.withheld[j] == Withheld::no) result_.withheld[j] = reason;
  }

  /// The changes in the user's units. A coefficient that one of the deletions leaves open is withheld.
  Matrix changes_without(const Groups& sets) {
    const GroupDeletions deletions = delete_groups(problem_, fitted_, sets);
    result_.approximated += deletions.approximated;
    for (std::size_t g = 0; g < sets.size(); ++g) {
      if (deletions.outcomes[g] == Outcome::stalled) throw ComputeError("a deletion did not converge");
      const std::vector<char> open = left_open(scaling_, in_all_columns(deletions.open[g]));
      for (Index j = 0; j < std::ssize(open); ++j) {
        if (open[j] != 0 || deletions.outcomes[g] != Outcome::converged) withhold(j, Withheld::rests_on_one);
      }
    }
    return in_user_units(deletions.changes);
  }

  Variances variances_by_row(const Matrix& responses) {
    Matrix changes = Matrix::Constant(problem_.rows(), result_.estimate.size(), undefined);
    result_.approximated =
        leave_one_out(problem_, fitted_, LooMethod::automatic, [&](const DeletionBlock& block) {
          changes(block.rows, Eigen::all) = in_user_units(block.changes);
        }).approximated;
    // A row that leaves no single fit still defines the coefficients that do not depend on it.
    Groups unanswered;
    for (Index i = 0; i < changes.rows(); ++i) {
      if (changes.row(i).hasNaN()) unanswered.push_back({i});
    }
    if (!unanswered.empty()) {
      const Matrix found = changes_without(unanswered);
      for (Index k = 0; k < found.rows(); ++k) changes.row(unanswered[k][0]) = found.row(k);
    }
    const Vector gaps = (1 - local_->leverage().array()).max(least_gap);
    Variances found{column_squares(changes, in(gaps)), degrees_of_freedom(responses)};
    allow_for_mixed_residuals(problem_, *local_, responses, column_squares(changes), found);
    allow_for_heavy_weights(problem_, *local_, responses, found);
    allow_for_skewed_noise(problem_, *local_, responses, found);
    return found;
  }

  Variances variances_by_group(const Matrix& responses) {
    const auto count = static_cast<double>(groups_.size());
    return {(count - 1) / count * column_squares(changes_without(groups_)), degrees_of_freedom(responses)};
  }

  [[nodiscard]] Vector degrees_of_freedom(const Matrix& responses) const {
    Matrix parts = local_->curvatures.asDiagonal() * responses.cwiseAbs2();
    if (!groups_.empty()) {
      Matrix sums(std::ssize(groups_), parts.cols());
      for (Index g = 0; g < sums.rows(); ++g) sums.row(g) = parts(groups_[g], Eigen::all).colwise().sum();
      parts = std::move(sums);
    }
    // As shares of their sum, the parts can be squared whatever the units.
    parts.array().rowwise() /= parts.colwise().sum().eval().array();
    const Index most = std::min(parts.rows() - 1, problem_.rows() - problem_.columns());
    return column_squares(parts).cwiseInverse().cwiseMin(static_cast<double>(most));
  }

  const Scaling& scaling_;
  std::vector<Index> columns_;
  Problem problem_;
  Groups groups_;
  Intervals& result_;
  Fit fitted_;
  std::optional<LocalModel> local_;
};

/// Why these rows are too few for the fit without a penalty; "" if they are enough.
std::string shortage_of_rows(const RowsView& rows, const Loss& loss, bool intercept) {
  const Eigen::RowVectorXd level = intercept ? rows.x.row(0).eval() : Eigen::RowVectorXd::Zero(rows.x.cols());
  Eigen::RowVectorXd spread = 0 * level;
  for (Index i = 0; i < rows.x.rows(); ++i) spread += (rows.x.row(i) - level).cwiseAbs();
  const Index coefficients = (spread.array() > 0).count() + (intercept ? 1 : 0);
  const bool real = loss.traits().labels == Labels::real;
  const Index needed = real ? coefficients + 1 : rows_for_a_coefficient * coefficients;
  if (rows.x.rows() >= needed) return "";
  return fmt::format("a fit of {} with no penalty needs {} rows, and there are {}",
                     count_of(coefficients, "coefficient"), needed, rows.x.rows());
}

}  // namespace

Intervals deletion_intervals(const RowsView& rows, const Groups& groups,
                             const std::shared_ptr<const Loss>& loss, const InferOptions& options) {
  const Index features = rows.x.cols();
  if (std::string why = shortage_of_rows(rows, *loss, options.scaling.intercept); !why.empty())
    return refusal(features, std::move(why));
  require_memory(8 * static_cast<double>(rows.x.size()), "", "each row's change of each coefficient");
  // Under a ridge penalty the scaling keeps redundant columns, so that none of them is favoured by its place.
  Model model(rows, loss, std::make_shared<ElasticPenalty>(ElasticWeights{0, 1}),
              {options.scaling.intercept, true});
  model.problem.penalty = std::make_shared<ElasticPenalty>(ElasticWeights{});
  const DeterminedFit determined = fit_determined(model.problem, {});
  if (determined.outcome == Outcome::stalled)
    return refusal(features, "the fit with no penalty did not converge");
  if (determined.outcome == Outcome::not_unique) return refusal(features, not_unique_refusal);
  if (determined.outcome != Outcome::converged)
    return refusal(features,
                   "with no penalty the fit has no finite estimate, as the features separate the labels");

  Intervals result(features);
  result.rows = rows.x.rows();
  const std::vector<char> open = left_open(model.scaling, determined.open);
  const Vector estimates = model.scaling.to_user(determined.w.transpose()).transpose();
  std::vector<Index> estimated = model.scaling.kept();
  if (options.scaling.intercept) estimated.push_back(features);
  for (const Index j : estimated) {
    result.withheld[j] = open[j] != 0 ? Withheld::undetermined : Withheld::no;
    if (open[j] == 0) result.estimate[j] = estimates[j];
  }
  try {
    Jackknife jackknife(model, determined, groups, result);
    if (std::string why = jackknife.obstacle(); !why.empty()) return refusal(features, std::move(why));
    jackknife.run();
  } catch (const ComputeError& error) {
    return refusal(features, std::string("with no penalty, ") + error.what());
  }
  result.method = "deletions";
  result.conclude(options.level);
  if (options.beta.size() == 0) return result;
  result.beta = Vector::Constant(features + 1, undefined);
  result.beta.head(features) = options.beta;
  result.z_score = (result.estimate - result.beta).cwiseQuotient(result.standard_error);
  return result;
}

}  // namespace ermine
