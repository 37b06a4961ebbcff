#pragma once

#include <ermine/data/column_reading.hpp>
#include <ermine/data/labelled_table.hpp>

namespace ermine {

/// Turns a column of labels into numbers, or into -1 and +1 for two classes. It holds no reference to a table.
class ERMINE_API LabelCoder {
 public:
  /// Learns from the training table. `positive` lists the values of the class +1; by default it is the later of
  /// two.
  LabelCoder(const LabelledTable& train, ColumnReading reading, const DrawRequest& request,
             std::vector<std::string> positive);

  /// A label for each row; `undefined` where it is missing.
  [[nodiscard]] std::vector<double> encode(const LabelledTable& table) const;
  /// The names of -1 and +1; none if the labels are numbers.
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }

 private:
  void learn_classes(const LabelledTable& train, std::vector<std::string> positive, bool labels_still_arrive);

  ColumnReading reading_;
  Labels wanted_;
  std::vector<std::string> positive_keys_;
  std::vector<Level> known_;
  bool others_are_negative_ = false;  ///< whether a value that training never saw is of the class -1
  std::vector<std::string> classes_;
};

}  // namespace ermine
