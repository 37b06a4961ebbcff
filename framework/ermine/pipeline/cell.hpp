#pragma once

#include <ermine/output/results.hpp>

namespace ermine {

/// What a study keeps of one setting and replicate.
struct Cell {
  std::string status;  ///< "ok", or why it failed
  bool bad_input = false;
  Value values;  ///< every result of its steps, by flat name: loo.test_error, theory.Q1_11
  Value inputs;  ///< the hash of each file that it read
  std::vector<std::string> headlines;
  std::vector<std::string> notes;
  std::vector<Comparison> comparisons;
  std::vector<Curve> curves;

  Cell() = default;
  explicit Cell(Results results);

  [[nodiscard]] bool ok() const { return status == "ok"; }
  /// `undefined` if it has no such number.
  [[nodiscard]] double number(const std::string& name) const;
};

}  // namespace ermine
