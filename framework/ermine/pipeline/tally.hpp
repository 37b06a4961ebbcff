#pragma once

#include <ermine/pipeline/cell.hpp>
#include <ermine/spec/sweep.hpp>

namespace ermine {

/// "alpha" of "design.alpha"
inline std::string last_part(const std::string& path) { return path.substr(path.rfind('.') + 1); }

/// A study's cells, setting by setting with replicates fastest, and their means.
struct Tally {
  const Sweep& sweep;
  Index replicates;
  const std::vector<Cell>& cells;

  [[nodiscard]] std::span<const Cell> of(Index setting) const {
    return std::span(cells).subspan(setting * replicates, replicates);
  }
  /// "design.alpha 2, loss huber", without the paths in `except`.
  [[nodiscard]] std::string describe(Index setting, const std::vector<std::string>& except = {}) const;
  /// Every result that some cell has, in order of appearance.
  [[nodiscard]] std::vector<std::string> result_names() const;

  struct Mean {
    double value;  ///< undefined if any replicate failed or has no such result
    double sd;
    double standard_error;
  };
  [[nodiscard]] Mean mean(Index setting, const std::string& name) const;
  /// The values of all replicates, beside the first one's law. None if a replicate failed.
  [[nodiscard]] std::vector<Comparison> pooled(Index setting) const;

  /// results.csv and means.csv, and the findings and notes.
  void report(Results& results) const;
};

}  // namespace ermine
