#pragma once

#include <ermine/measures/coefficient_changes.hpp>
#include <ermine/measures/sign_changes.hpp>
#include <ermine/steps/run.hpp>

namespace ermine {

/// The part of the step `loo` about single coefficients: which each row moves, changes.csv and classical.csv.
class LooCoefficients {
 public:
  explicit LooCoefficients(Params& options);

  /// Null if nothing here is wanted.
  DeletionSink prepare(const Run& run);
  /// Once the deletions are done.
  void finish(Run& run) const;
  void report(const Run& run, Results& results) const;

 private:
  void report_classical(const Run& run, Results& results) const;

  std::vector<std::string> names_;
  std::string where_;
  std::vector<Index> requested_;
  Matrix all_changes_;  ///< in the solvers' coordinates, for classical.csv; else empty
  std::optional<SignChanges> signs_;
  std::optional<CoefficientChanges> changes_;
};

}  // namespace ermine
