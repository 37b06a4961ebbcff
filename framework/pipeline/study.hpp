#pragma once

#include <ermine/base/parallel.hpp>
#include <ermine/output/output_folder.hpp>
#include <ermine/pipeline/cell_runner.hpp>
#include <ermine/pipeline/figure_request.hpp>
#include <ermine/pipeline/plan.hpp>

namespace ermine {

/// A spec from a map, or from the file that a text names, with overrides applied.
Spec read_spec(const Value& given, const std::vector<std::string>& overrides);

struct RunOptions {
  std::shared_ptr<const Dataset> data;  ///< already drawn, for a single run
  std::string preface;                  ///< what a command chose before the study
  Team* team = nullptr;
  Share shard;
  bool fresh = false;               ///< run every cell, whatever the journal holds
  std::vector<std::string> merged;  ///< folders whose journals must hold every cell
};

/// A whole spec: every setting of its sweep, each with its replicates, and what to draw.
class Study {
 public:
  /// Checks every setting. Reads no data. `name` is the report's title, unless the spec has one.
  Study(Spec spec, const Registry& plugins, const std::string& name);

  [[nodiscard]] Index cell_count() const { return sweep_.size() * replicates_; }
  /// The spec with its defaults filled in, as far as they are the same in every setting.
  [[nodiscard]] const Value& resolved() const { return resolved_; }

  /// Runs it and writes its files.
  Results run(OutputFolder& folder, const RunOptions& options = {}) const;
  /// The part of a rank other than the leader.
  void serve(Team& team) const;

 private:
  [[nodiscard]] bool is_single() const { return sweep_.paths().empty() && replicates_ == 1; }
  void read_figures(Params& params);
  void resolve(const Value& own_settings);
  [[nodiscard]] CellRunner cell_runner() const {
    return {spec_, sweep_, settings_, replicates_, keep_cells_, plugins_};
  }
  [[nodiscard]] Results run_single(const RunOptions& options) const;
  [[nodiscard]] Results run_cells(const OutputFolder& folder, const RunOptions& options) const;

  Spec spec_;
  const Registry& plugins_;
  Sweep sweep_;
  std::vector<std::string> settings_;  ///< each one's resolved spec
  Index replicates_ = 1;
  std::string title_;
  bool keep_cells_ = false;
  bool draw_ = true;
  bool lists_figures_ = false;
  std::vector<FigureRequest> figures_;
  Value resolved_;
};

}  // namespace ermine
