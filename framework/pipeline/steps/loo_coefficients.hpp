#pragma once

#include <ermine/loo/coefficient_changes.hpp>
#include <ermine/pipeline/run.hpp>

namespace ermine {

/// The part of the step `loo` about single coefficients: which each row moves, changes.csv and classical.csv.
class LooCoefficients {
 public:
  explicit LooCoefficients(Params& options);

  /// Null if nothing here is wanted.
  DeletionSink prepare(const Run& run);
  void report(const Run& run, Results& results) const;

 private:
  void report_classical(const Run& run, Results& results) const;

  std::vector<std::string> names_;
  std::string where_;
  std::vector<Index> requested_;
  bool classical_ = false;
  std::optional<CoefficientChanges> changes_;
};

}  // namespace ermine
