#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ermine/model/label_law.hpp>

namespace ermine {

/// Rows with their labels. Two classes are -1 and +1.
struct Rows {
  RowMatrix x;
  std::vector<double> y;
  std::vector<double> weights;  ///< positive; empty if they are all 1
};

/// What a simulation knows, and real data does not.
struct Truth {
  Population population;
  std::vector<double> beta;
  std::vector<double> sigma;   ///< of each training row
  std::vector<double> margin;  ///< x.beta of each training row
};

struct InputFile {
  std::string path;
  std::string hash;  ///< XXH64 of its content, after any gzip is undone
};

/// Where a column of the feature matrix comes from.
struct FeatureOrigin {
  /// `level` is the 0/1 column of one level of a category; `gap` is 1 where a number column's cell is missing.
  enum class Kind { number, level, gap };
  std::string column;  ///< of the input
  Kind kind = Kind::number;
  std::string level;
  std::string reference;  ///< for a level, its category's first level in sort order
};

/// What became of a column of an input file, and why: a line of columns.csv.
struct InputColumn {
  std::string name;
  std::string role;  ///< feature, target, weight, group, id or unused
  std::string kind;  ///< number, time, category, text or empty
  Index missing = 0;
  std::string reason;
};

struct Dataset {
  Rows train;
  Rows test;       ///< may be empty
  Rows reference;  ///< many further rows, from which a near-true beta can be fitted; may be empty
  std::vector<std::string> feature_names;  ///< empty for x1, x2, ...
  RowMatrix covariance;                    ///< of the rows, if known. With a truth, empty means the identity
  std::optional<Truth> truth;
  std::vector<double> planted_beta;  ///< where labels were simulated on rows whose law is not known

  // Where not every input row is a training row, these have an entry for each input row.
  std::vector<std::string> left_out;  ///< why it is no training row, or "" if it is one
  std::vector<std::string> ids;
  std::vector<std::string> groups;
  std::vector<double> input_labels;

  std::vector<std::string> classes;  ///< the names of -1 and +1
  std::vector<std::string> notes;
  std::vector<InputFile> files;

  std::vector<FeatureOrigin> origins;  ///< of each column of `train.x`; empty if all are plain numbers
  std::vector<char> filled;            ///< 1 for each training row that lacks a feature; empty if none does
  std::vector<InputColumn> columns;    ///< empty unless the rows come from a file
};

struct DrawRequest {
  std::uint64_t seed = 0;
  Index replicate = 0;
  Labels labels = Labels::real;  ///< what the loss and metric need
  bool intercept = true;
  bool keep_unlabelled = false;         ///< as training rows whose label is undefined
  bool two_values_are_classes = false;  ///< even if they are numbers, and the loss would take them as such
  bool penalised = true;                ///< if so, every level of a category may have a column of its own
};

/// Where the data come from. The constructor only reads settings; `draw` does the work. Const and thread-safe.
class ERMINE_API Design : public Plugin {
 public:
  static constexpr const char* kind = "design";

  /// The same request gives the same data.
  [[nodiscard]] virtual Dataset draw(const DrawRequest& request) const = 0;

  /// The law of a fresh row, for a synthetic design. Such a design has no intercept or standardising by
  /// default.
  [[nodiscard]] virtual std::optional<Population> population() const { return std::nullopt; }
  /// n / d, if that is known without drawing.
  [[nodiscard]] virtual std::optional<double> alpha() const { return std::nullopt; }
  /// Throws InputError if the settings are not enough to draw data.
  virtual void require_drawable() const {}
  [[nodiscard]] virtual std::string default_metric(const LossTraits& loss) const { return loss.metric; }
};

}  // namespace ermine
