#pragma once

#include <ermine/base/parallel.hpp>
#include <ermine/output/output_folder.hpp>
#include <ermine/pipeline/cell_runner.hpp>
#include <ermine/pipeline/plan.hpp>

namespace ermine {

/// A spec from a map, or from the file that a text names, with overrides applied.
Spec read_spec(const Value& given, const std::vector<std::string>& overrides);

struct RunOptions {
  std::shared_ptr<const Dataset> data;  ///< already drawn, for a single run
  std::string preface;                  ///< what a command chose before the study
  Team* team = nullptr;
  Share shard;
  bool fresh = false;  ///< run every cell, whatever the journal holds
};

/// A whole spec: every setting of its sweep, each with its replicates, and what to draw.
class Study {
 public:
  /// Checks every setting. Reads no data. `name` is the report's title, unless the spec has one.
  Study(Spec spec, const Registry& plugins, const std::string& name);

  [[nodiscard]] Index cell_count() const { return outline_.cell_count(); }
  /// The spec with its defaults filled in, as far as they are the same in every setting.
  [[nodiscard]] const Value& resolved() const { return resolved_; }

  /// What ranks must share to work together: the build, the plugins and every setting.
  [[nodiscard]] Job job() const;

  /// Runs it and writes its files.
  Results run(OutputFolder& folder, const RunOptions& options = {}) const;
  /// The part of a rank other than the leader.
  void serve(Team& team) const;

 private:
  void resolve();
  [[nodiscard]] CellRunner cell_runner() const { return {spec_, outline_, settings_, plugins_}; }
  [[nodiscard]] Results run_single(const RunOptions& options) const;
  [[nodiscard]] Results run_cells(const OutputFolder& folder, const RunOptions& options) const;

  Spec spec_;
  const Registry& plugins_;
  Outline outline_;
  std::vector<std::string> settings_;  ///< each one's resolved spec
  Value resolved_;
};

}  // namespace ermine
