#pragma once

#include <ermine/measures/leaks.hpp>
#include <ermine/measures/row_measures.hpp>
#include <ermine/measures/sign_changes.hpp>
#include <ermine/output/results.hpp>
#include <ermine/spec/settings.hpp>

namespace ermine {

/// Holds a design, which may come from outside, to what the steps rely on. Throws InputError.
void require_consistent(const Dataset& data, const DrawRequest& request);

/// What the steps of one run share: the data, and what earlier steps made of them.
class Run {
 public:
  /// `data` is null if no step needs any.
  Run(const Settings& settings, Value spec, std::shared_ptr<const Dataset> data, const DrawRequest& request);

  const Settings& settings;
  Index replicate;
  Team* team = nullptr;  ///< that shares this run's deletions
  Value spec;
  std::shared_ptr<const Dataset> data;

  std::string penalty_text;  ///< in words, with the strength that is in use
  std::unique_ptr<Model> model;
  std::unique_ptr<TestError> test_error;  ///< null without test rows or a population
  std::optional<Fit> fitted;
  std::optional<RowMeasures> measures;

  // Training rows, by their places among the training rows.
  Groups groups;  ///< of the design's `group` column, in order of appearance; empty without one
  std::vector<Index> listed_rows;  ///< that the step `delete` was told to delete
  std::vector<Index> wild_rows;    ///< with a wild feature or, once `tune` has looked, a wild error
  Vector group_predictions;        ///< each row's from the fit without its group, if `delete` has run

  std::vector<SignChange> sign_changes;  ///< of the user's features, by single deletions
  bool tuned = false;
  bool weakest_did_best = false;  ///< of the penalties that `tune` tried
  std::optional<Leak> leak;

  /// Builds `model` and `test_error`, unless an earlier step did.
  void prepare_model();

  /// False where features give the label away and next to no penalty is left. What remains of the errors is
  /// then rounding, or the work of a penalty that was only the weakest one tried, and ranks no row.
  [[nodiscard]] bool rows_can_be_ranked() const;

  [[nodiscard]] ScalingOptions scaling_options() const {
    return {settings.intercept, settings.standardize, !data->truth};
  }
  /// What the model's weights, whose mean is 1, are multiplied by to give the user's.
  [[nodiscard]] double weight_unit() const {
    return data->train.weights.empty() ? 1 : as_vector(data->train.weights).mean();
  }
  [[nodiscard]] bool has_classes() const { return !data->classes.empty(); }
  /// Here and below, the number of features stands for the intercept.
  [[nodiscard]] std::string feature_name(Index j) const;
  [[nodiscard]] Index coefficient_named(const std::string& name, const std::string& asked_at) const;
  /// Whether it is a level of a category that has a coefficient for every level. The penalty alone then decides
  /// where their zero lies: near their average.
  [[nodiscard]] bool has_no_baseline(Index j) const;
  /// As in coefficients.csv: the intercept, if there is one, and then the features.
  [[nodiscard]] std::vector<Index> coefficient_order() const;
  [[nodiscard]] Index input_count() const { return input_count_; }
  [[nodiscard]] bool has_step(const std::string& name) const;
  /// The name of a plugin of the spec, such as "metric".
  [[nodiscard]] std::string name_of(const std::string& key) const;
  /// The input row, from 0, of each training row.
  [[nodiscard]] const std::vector<Index>& input_rows() const { return input_rows_; }
  /// "row 17", or "rows 3, 17": the numbers in the input of these training rows.
  [[nodiscard]] std::string rows_in_words(const std::vector<Index>& rows) const;
  /// From a value for each training row, one for each input row.
  [[nodiscard]] std::vector<double> by_input_row(In values) const;
  [[nodiscard]] std::vector<std::string> by_input_row(const std::vector<std::string>& values) const;

  /// Describes the data in the summary, and starts samples.csv.
  void report_data(Results& results) const;
  /// A table with a line for every input row, which starts with the row, id and status of samples.csv.
  static DataTable& row_table(Results& results, const std::string& name);
  /// Some training rows of samples.csv, for people: each with its row, id and label, and these columns.
  [[nodiscard]] DataTable show_rows(Results& results, const std::vector<Index>& rows,
                                    const std::vector<std::string>& columns) const;

 private:
  std::vector<Index> input_rows_;
  Index input_count_ = 0;
};

inline constexpr const char* weakest_did_best_note =
    "the weakest penalty that was tried did best; 'tune.factors' can try weaker ones";

/// Four digits. A count that is predicted for a wild row may overflow, and its error with it.
std::string error_in_words(double error);

inline RowsView view_of(const Rows& rows) { return {as_matrix(rows.x), rows.y, rows.weights}; }

/// The places of the `count` least defined values, from the least; and of the greatest, from the greatest.
std::vector<Index> least(const Vector& values, Index count);
inline std::vector<Index> greatest(const Vector& values, Index count) { return least(-values, count); }

}  // namespace ermine
