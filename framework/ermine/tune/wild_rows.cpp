#include <set>

#include <ermine/problem/link.hpp>
#include <ermine/tune/wild_rows.hpp>

namespace ermine {
namespace {

/// Errors below this share of the labels' own typical spread all count alike, so that rounding is never wild.
constexpr double negligible_error = 1e-6;
/// It stands for an error that has overflowed, and can still be squared.
constexpr double overflowed_error = 1e100;
/// A row that drags the fit along makes the other rows' errors large too, and so hides the gap between its own
/// and theirs. So the largest error is a suspect once it is this many times their root mean square, and holds
/// this share of the sum of squares.
constexpr double suspect_distance = 5;
constexpr double suspect_share = 0.2;

/// Finds wild errors for one problem at many predictions.
class ErrorJudge {
 public:
  explicit ErrorJudge(const Problem& problem)
      : problem_(problem), weights_((problem.weights / median(to_std(problem.weights))).cwiseMin(1)) {
    const Vector constant = Vector::Constant(problem.rows(), best_constant(problem).value_or(0));
    least_ = negligible_error * median(to_std(distances(constant)));
  }

  [[nodiscard]] std::vector<Index> wild_at(const Vector& predictions, WildErrors kind) const {
    if (problem_.loss->traits().labels == Labels::binary) return {};
    const Vector all = distances(predictions);
    const Vector found = all.array().isNaN().select(least_, all.cwiseMax(least_).cwiseMin(overflowed_error));
    std::vector<Index> rows = wild_distances(found);
    std::sort(rows.begin(), rows.end());
    if (!rows.empty() || kind == WildErrors::certain) return rows;
    Index worst = 0;
    const double largest = square(found.maxCoeff(&worst));
    const double others = (found.squaredNorm() - largest) / static_cast<double>(found.size() - 1);
    if (largest > square(suspect_distance) * others && largest > suspect_share * found.squaredNorm())
      return {worst};
    return {};
  }

 private:
  /// A row of little weight may be far off without harm. A great weight does not make an error wild.
  [[nodiscard]] Vector distances(const Vector& z) const {
    return excess_losses(*problem_.loss, z, problem_.y).cwiseProduct(weights_).cwiseSqrt();
  }

  const Problem& problem_;
  Vector weights_;
  double least_ = 0;
};

/// The path's predictions are for all rows: those set aside get the chosen fit's.
TamePath tune_without(const Problem& problem, const Metric& metric, TuneOptions options,
                      const std::set<Index>& set_aside) {
  if (set_aside.empty()) return {tune(problem, metric, options)};
  TamePath result{{}, {set_aside.begin(), set_aside.end()}};
  const OtherRows others(problem, result.set_aside);
  const auto for_all_rows = [&](const Vector& of_kept, Vector of_others) {
    of_others(others.kept) = of_kept;
    return of_others;
  };
  options.groups = groups_among(options.groups, others.kept, problem.rows());
  if (const auto watch = options.watch) {
    options.watch = [&, watch](const Vector& predictions) {
      watch(for_all_rows(predictions, Vector::Constant(problem.rows(), undefined)));
    };
  }
  result.path = tune(others.problem, metric, options);
  result.path.w = others.in_whole(result.path.w);
  result.path.predictions = for_all_rows(result.path.predictions, problem.x() * result.path.w);
  return result;
}

}  // namespace

OtherRows::OtherRows(const Problem& whole, const std::vector<Index>& set_aside)
    : kept(rows_other_than(set_aside, whole.rows())), problem(whole), means_(Vector::Zero(whole.columns())) {
  if (set_aside.empty()) return;
  Matrix x = whole.x()(kept, Eigen::all);
  if (whole.intercept()) means_.head(whole.penalised()) = x.leftCols(whole.penalised()).colwise().mean();
  x.rowwise() -= means_.transpose();
  problem = {std::make_shared<Features>(std::move(x), whole.intercept()), whole.y(kept), whole.weights(kept),
             whole.loss, whole.penalty};
}

Vector OtherRows::in_whole(Vector w) const {
  if (problem.intercept()) w[problem.penalised()] -= means_.dot(w);
  return w;
}

std::vector<Index> rows_with_wild_errors(const Problem& problem, const Vector& predictions, WildErrors kind) {
  return ErrorJudge(problem).wild_at(predictions, kind);
}

TamePath tune_without_wild_rows(const Problem& problem, const Metric& metric, const TuneOptions& options,
                                const std::vector<Index>& with_wild_features) {
  // The only rows of their class stay, or there would be nothing to tune.
  const auto can_spare = [&](const std::set<Index>& rows) {
    return best_constant(problem.without({rows.begin(), rows.end()})).has_value();
  };
  std::set<Index> certain(with_wild_features.begin(), with_wild_features.end());
  if (!certain.empty() && !can_spare(certain)) certain.clear();

  const ErrorJudge judge(problem);
  std::set<Index> suspects = certain;
  TuneOptions watching = options;
  watching.watch = [&](const Vector& predictions) {
    for (const Index i : judge.wild_at(predictions, WildErrors::suspected)) suspects.insert(i);
  };
  TamePath first = tune_without(problem, metric, watching, certain);
  if (suspects == certain || !can_spare(suspects)) return first;

  TamePath second = tune_without(problem, metric, options, suspects);
  Vector predictions = second.path.predictions;
  predictions(first.set_aside).setConstant(undefined);
  std::set<Index> confirmed = certain;
  for (const Index i : judge.wild_at(predictions, WildErrors::certain)) {
    if (suspects.contains(i)) confirmed.insert(i);
  }
  if (confirmed == certain) return first;
  if (confirmed == suspects) return second;
  return tune_without(problem, metric, options, confirmed);
}

}  // namespace ermine
