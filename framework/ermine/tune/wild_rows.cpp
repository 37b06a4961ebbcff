#include <set>

#include <ermine/problem/link.hpp>
#include <ermine/tune/wild_rows.hpp>

namespace ermine {
namespace {

/// Errors below this share of the labels' own typical spread all count alike, so that rounding is never wild.
constexpr double negligible_error = 1e-6;

/// Finds wild errors for one problem at many predictions.
class ErrorJudge {
 public:
  explicit ErrorJudge(const Problem& problem) : problem_(problem) {
    const Vector constant = Vector::Constant(problem.rows(), best_constant(problem).value_or(0));
    least_ = negligible_error * median(to_std(distances(constant)));
  }

  [[nodiscard]] std::vector<Index> wild_at(const Vector& predictions) const {
    if (problem_.loss->traits().labels == Labels::binary) return {};
    const Vector found = distances(predictions);
    std::vector<Index> rows = wild_distances(found.array().isFinite().select(found.cwiseMax(least_), least_));
    std::sort(rows.begin(), rows.end());
    return rows;
  }

 private:
  /// A row of little weight may be far off without harm. A great weight does not make an error wild.
  [[nodiscard]] Vector distances(const Vector& z) const {
    return excess_losses(*problem_.loss, z, problem_.y).cwiseProduct(problem_.weights.cwiseMin(1)).cwiseSqrt();
  }

  const Problem& problem_;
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

std::vector<Index> rows_with_wild_errors(const Problem& problem, const Vector& predictions) {
  return ErrorJudge(problem).wild_at(predictions);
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
    for (const Index i : judge.wild_at(predictions)) suspects.insert(i);
  };
  TamePath first = tune_without(problem, metric, watching, certain);
  if (suspects == certain || !can_spare(suspects)) return first;

  TamePath second = tune_without(problem, metric, options, suspects);
  Vector predictions = second.path.predictions;
  predictions(first.set_aside).setConstant(undefined);
  std::set<Index> confirmed = certain;
  for (const Index i : judge.wild_at(predictions)) {
    if (suspects.contains(i)) confirmed.insert(i);
  }
  if (confirmed == certain) return first;
  if (confirmed == suspects) return second;
  return tune_without(problem, metric, options, confirmed);
}

}  // namespace ermine
