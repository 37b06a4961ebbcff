#include <ermine/measures/leaks.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/solve/separation.hpp>

namespace ermine {
namespace {

/// A rule counts only if random labels would allow one as good in fewer than this share of files.
constexpr double chance_limit = 1e-3;
/// A column all but gives the label away if it errs on no more than this share of the smaller class.
constexpr double exception_share = 0.02;
/// Rules with exceptions, and sums, are sought among so many of the fit's leading columns.
constexpr Index leading_columns = 4;

class LeakSearch {
 public:
  LeakSearch(const Model& model, const Fit& fitted) : model_(model), problem_(model.problem), fitted_(fitted) {
    const Index positives = (problem_.y.array() > 0).count();
    smaller_class_ = std::min(positives, problem_.rows() - positives);
    for (Index k = 0; k < smaller_class_; ++k)
      log_labellings_ += std::log(static_cast<double>(problem_.rows() - k) / static_cast<double>(k + 1));
    const Vector sizes = fitted.w.cwiseProduct(problem_.features->rms()).head(problem_.penalised()).cwiseAbs();
    leading_ = ascending_order(in(Vector(-sizes)));
    leading_.resize(std::min(leading_columns, sizes.size()));
  }

  /// Every column whose values in one class all lie above those in the other.
  [[nodiscard]] std::optional<Leak> by_threshold() const {
    const Index d = problem_.penalised();
    Matrix lowest = Matrix::Constant(2, d, infinity);
    Matrix highest = -lowest;
    for (Index i = 0; i < problem_.rows(); ++i) {
      const Index label = problem_.y[i] > 0 ? 1 : 0;
      lowest.row(label) = lowest.row(label).cwiseMin(problem_.x().row(i).head(d));
      highest.row(label) = highest.row(label).cwiseMax(problem_.x().row(i).head(d));
    }
    std::vector<Index> columns = index_range(d);
    std::erase_if(columns,
                  [&](Index j) { return lowest(0, j) <= highest(1, j) && lowest(1, j) <= highest(0, j); });
    return beyond_chance(columns, log_columns());
  }

  /// `features` are one category's.
  [[nodiscard]] std::optional<Leak> by_levels(const std::vector<Index>& features) const {
    const std::vector<Index>& kept = model_.scaling.kept();
    std::vector<Index> columns;
    for (const Index j : features) {
      const auto place = std::lower_bound(kept.begin(), kept.end(), j);
      if (place != kept.end() && *place == j) columns.push_back(place - kept.begin());
    }
    std::vector<double> class_of(columns.size() + 1);  // the last is for a level with no column
    for (Index i = 0; i < problem_.rows(); ++i) {
      // A level's column is positive on its own rows alone, whether or not it is centred.
      const auto level =
          std::find_if(columns.begin(), columns.end(), [&](Index j) { return problem_.x()(i, j) > 0; });
      if (std::exchange(class_of[level - columns.begin()], problem_.y[i]) == -problem_.y[i])
        return std::nullopt;
    }
    return beyond_chance(columns, log_columns() + static_cast<double>(class_of.size()) * std::log(2));
  }

  [[nodiscard]] std::optional<Leak> with_exceptions() const {
    for (const Index j : leading_) {
      const Index errors = fewest_errors(problem_.x().col(j));
      if (errors > allowed_errors()) continue;
      std::optional<Leak> leak = beyond_chance({j}, log_columns() + static_cast<double>(errors) * log_rows());
      if (leak) leak->exceptions = errors;
      return leak;
    }
    return std::nullopt;
  }

  /// k columns and a threshold can cut n rows in about n^k ways (Cover 1965).
  [[nodiscard]] std::optional<Leak> by_sum() const {
    constexpr Index slack = 5;  // a penalised fit errs on a few rows that an exact rule gets right
    if (fewest_errors(fitted_.z) > slack * (1 + allowed_errors())) return std::nullopt;
    std::vector<Index> columns = leading_;
    if (!separate(columns)) return std::nullopt;
    // The weakest columns are let go first, where the others do without them.
    for (Index k = std::ssize(columns) - 1; k >= 0 && columns.size() > 1; --k) {
      std::vector<Index> fewer = columns;
      fewer.erase(fewer.begin() + k);
      if (separate(fewer)) columns = std::move(fewer);
    }
    return beyond_chance(columns, static_cast<double>(columns.size()) * (log_columns() + log_rows()));
  }

 private:
  /// Whether some weighted sum of these columns has a threshold between the classes.
  [[nodiscard]] bool separate(const std::vector<Index>& columns) const {
    Matrix x = Matrix::Ones(problem_.rows(), std::ssize(columns) + 1);
    x.leftCols(std::ssize(columns)) = columns_of(problem_.x(), columns);
    const Problem few{std::make_shared<Features>(std::move(x), true), problem_.y, problem_.weights,
                      problem_.loss, std::make_shared<ElasticPenalty>(ElasticWeights{})};
    return std::ssize(find_separation(few).rows) == problem_.rows();
  }

  [[nodiscard]] double log_columns() const { return std::log(2 * static_cast<double>(problem_.penalised())); }
  [[nodiscard]] double log_rows() const { return std::log(static_cast<double>(problem_.rows())); }
  [[nodiscard]] Index allowed_errors() const {
    return static_cast<Index>(exception_share * static_cast<double>(smaller_class_));
  }

  /// `log_rules` is the logarithm of the number of labellings that rules of this kind can give.
  [[nodiscard]] std::optional<Leak> beyond_chance(const std::vector<Index>& columns, double log_rules) const {
    if (columns.empty() || log_rules - log_labellings_ > std::log(chance_limit)) return std::nullopt;
    Leak leak;
    for (const Index j : columns) leak.features.push_back(model_.scaling.kept()[j]);
    std::sort(leak.features.begin(), leak.features.end());
    return leak;
  }

  /// Of the best threshold on these values, either way round.
  [[nodiscard]] Index fewest_errors(const Vector& values) const {
    const std::vector<Index> order = ascending_order(in(values));
    Index errors = (problem_.y.array() < 0).count();  // with every row above the threshold, and called +1
    Index fewest = smaller_class_;
    for (std::size_t k = 0; k + 1 < order.size(); ++k) {
      errors += problem_.y[order[k]] > 0 ? 1 : -1;
      if (values[order[k]] < values[order[k + 1]])
        fewest = std::min({fewest, errors, problem_.rows() - errors});
    }
    return fewest;
  }

  const Model& model_;
  const Problem& problem_;
  const Fit& fitted_;
  Index smaller_class_ = 0;
  double log_labellings_ = 0;  ///< of the number of ways to give the rows these classes
  std::vector<Index> leading_;
};

}  // namespace

std::optional<Leak> leak_of_classes(const Model& model, const Fit& fitted, const Groups& categories) {
  if (model.problem.penalised() == 0) return std::nullopt;
  const LeakSearch search(model, fitted);
  std::optional<Leak> leak = search.by_threshold();
  for (const std::vector<Index>& features : categories) {
    if (!leak) leak = search.by_levels(features);
  }
  if (!leak) leak = search.with_exceptions();
  if (!leak) leak = search.by_sum();
  return leak;
}

}  // namespace ermine
