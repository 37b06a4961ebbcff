#pragma once

#include <ermine/loo/row_measures.hpp>
#include <ermine/output/results.hpp>
#include <ermine/spec/settings.hpp>

namespace ermine {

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

  /// Builds `model` and `test_error`, unless an earlier step did.
  void prepare_model();

  [[nodiscard]] bool has_classes() const { return !data->classes.empty(); }
  /// Here and below, the number of features stands for the intercept.
  [[nodiscard]] std::string feature_name(Index j) const;
  [[nodiscard]] Index coefficient_named(const std::string& name, const std::string& asked_at) const;
  /// As in coefficients.csv: the intercept, if there is one, and then the features.
  [[nodiscard]] std::vector<Index> coefficient_order() const;
  [[nodiscard]] Index input_count() const { return input_count_; }
  /// The name of a plugin of the spec, such as "metric".
  [[nodiscard]] std::string name_of(const std::string& key) const;
  /// The input row, from 0, of each training row.
  [[nodiscard]] const std::vector<Index>& input_rows() const { return input_rows_; }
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

inline RowsView view_of(const Rows& rows) { return {as_matrix(rows.x), rows.y, rows.weights}; }

/// The places of the `count` least defined values, from the least; and of the greatest, from the greatest.
std::vector<Index> least(const Vector& values, Index count);
inline std::vector<Index> greatest(const Vector& values, Index count) { return least(-values, count); }

}  // namespace ermine
