#pragma once

#include <ermine/pipeline/figure_request.hpp>

namespace ermine {

/// What a spec says of a study as a whole: which cells there are, and how to present them. It knows no plugin
/// and no step, so it is all that a merge needs.
class Outline {
 public:
  /// `name` is the report's title, unless the spec has one.
  Outline(const Value& spec, const std::string& name);

  /// The keys of a spec that it reads.
  static std::vector<std::string> keys() { return {"title", "replicates", "sweep", "keep_cells", "figures"}; }

  Sweep sweep;
  std::string title;
  Index replicates = 1;
  bool keep_cells = false;
  bool draws = true;
  Value resolved;  ///< its own keys but the sweep, with defaults filled in

  [[nodiscard]] Index cell_count() const { return sweep.size() * replicates; }
  [[nodiscard]] bool is_single() const { return sweep.paths().empty() && replicates == 1; }

  /// Adds the figures of a single run.
  void draw_single(Results& results) const;
  /// Adds the tables, findings and figures of a study.
  void report(const std::vector<Cell>& cells, Results& results) const;

 private:
  void read_figures(Params& params);

  bool lists_figures_ = false;
  std::vector<FigureRequest> figures_;
};

}  // namespace ermine
