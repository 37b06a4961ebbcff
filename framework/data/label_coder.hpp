#pragma once

#include <ermine/data/labelled_table.hpp>

namespace ermine {

/// Turns a column of labels into numbers, or into -1 and +1 for two classes. Letter case does not tell classes
/// apart.
class ERMINE_API LabelCoder {
 public:
  /// Learns from the training table. `positive` lists the values of the class +1; by default it is the later of
  /// two.
  LabelCoder(const LabelledTable& train, const DrawRequest& request, std::vector<std::string> positive);

  /// A label for each row; `undefined` where it is missing.
  [[nodiscard]] std::vector<double> encode(const LabelledTable& table) const;
  /// The names of -1 and +1; none if the labels are numbers.
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }

 private:
  Labels wanted_;
  std::vector<std::string> positive_keys_;
  std::vector<std::string> known_keys_;  ///< empty if any value that is not positive is negative
  std::vector<std::string> classes_;
};

}  // namespace ermine
