#pragma once

#include <ermine/output/output_folder.hpp>
#include <ermine/pipeline/figure_request.hpp>
#include <ermine/pipeline/plan.hpp>

namespace ermine {

/// What a command did before the study.
struct Prepared {
  std::shared_ptr<const Dataset> data;  ///< already drawn, for a single run
  std::string preface;
};

/// A whole spec: every setting of its sweep, each with its replicates, and what to draw.
class Study {
 public:
  /// Checks every setting. Reads no data. `name` is the report's title, unless the spec has one.
  Study(Spec spec, const PluginSource& plugins, const std::string& name);

  [[nodiscard]] Index cell_count() const { return sweep_.size() * replicates_; }
  /// The spec with its defaults filled in, as far as they are the same in every setting.
  [[nodiscard]] const Value& resolved() const { return resolved_; }

  /// Runs it and writes its files.
  Results run(OutputFolder& folder, const Prepared& prepared = {}) const;

 private:
  [[nodiscard]] bool is_single() const { return sweep_.paths().empty() && replicates_ == 1; }
  void read_figures(Params& params);
  void resolve(const Value& own_settings);
  [[nodiscard]] Cell run_cell(Index cell, const OutputFolder& folder) const;
  [[nodiscard]] Results run_cells(const OutputFolder& folder) const;

  Spec spec_;
  const PluginSource& plugins_;
  Sweep sweep_;
  Index replicates_ = 1;
  std::string title_;
  bool keep_cells_ = false;
  bool draw_ = true;
  bool lists_figures_ = false;
  std::vector<FigureRequest> figures_;
  Value resolved_;
};

}  // namespace ermine
