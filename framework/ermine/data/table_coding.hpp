#pragma once

#include <ermine/data/feature_coder.hpp>
#include <ermine/data/label_coder.hpp>
#include <ermine/data/row_screen.hpp>

namespace ermine {

/// All that was learnt from a training table. Any other table, in any format, is put through it to get rows
/// that mean the same. It refers to no table.
class ERMINE_API TableCoding {
 public:
  TableCoding(FeatureCoder features, LabelCoder labels, std::optional<ColumnReading> weights,
              Incomplete incomplete)
      : features_(std::move(features)),
        labels_(std::move(labels)),
        weights_(std::move(weights)),
        incomplete_(incomplete) {}

  [[nodiscard]] const FeatureCoder& features() const { return features_; }
  [[nodiscard]] const LabelCoder& labels() const { return labels_; }

  /// Some rows of a table whose cells, labels and weights have been read.
  [[nodiscard]] Rows encode(const FeatureCells& cells, const ScreenedRows& screened,
                            const std::vector<Index>& rows, std::vector<std::string>& notes) const;
  /// The usable rows of another labelled table. A mismatch with the training table is an InputError.
  [[nodiscard]] Rows encode(const LabelledTable& tables, std::vector<std::string>& notes) const;

 private:
  FeatureCoder features_;
  LabelCoder labels_;
  std::optional<ColumnReading> weights_;
  Incomplete incomplete_;
};

}  // namespace ermine
