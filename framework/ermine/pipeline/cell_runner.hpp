#pragma once

#include <ermine/base/team.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/output/output_folder.hpp>
#include <ermine/pipeline/journal.hpp>
#include <ermine/pipeline/outline.hpp>
#include <ermine/pipeline/stored_cell.hpp>

namespace ermine {

/// Writes cells/N/*.csv.
void write_cell_tables(Index cell, const StoredCell& stored, const OutputFolder& folder);

/// The hash of each plugin that was created so far, by name.
std::map<std::string, std::string> plugin_hashes(const Registry& plugins);

/// Gets a study's cells: from the journal where this very build, with the same settings, plugins and input
/// files, has computed them before, and else by running them.
class CellRunner {
 public:
  /// `settings` has each setting's resolved spec, as text.
  CellRunner(const Spec& spec, const Outline& outline, const std::vector<std::string>& settings,
             const Registry& plugins);

  /// A rank other than the leader computes what it is handed.
  void serve(Team& team) const;

  /// Fills in those of `wanted` that the journal has, and gives the others. It notes what it reused, and why it
  /// could not. A cell that failed is run again.
  std::vector<Index> recall(const std::vector<Index>& wanted, const Journal& journal,
                            const OutputFolder& folder, Results& results);
  void run(const std::vector<Index>& missing, Journal& journal, const OutputFolder& folder, Team* team);

  /// A cell's key in the journal.
  [[nodiscard]] std::string key(Index cell) const;

  std::vector<Cell> cells;

 private:
  [[nodiscard]] StoredCell compute(Index cell) const;
  /// "" if it still holds.
  std::string why_stale(const StoredCell& stored);
  /// The first file that is no longer what this cell read, or "".
  std::string changed_input(const Cell& cell);
  void accept(Index cell, StoredCell stored, const OutputFolder& folder);

  const Spec& spec_;
  const Outline& outline_;
  const std::vector<std::string>& settings_;
  const Registry& plugins_;
  std::string build_;
  std::map<std::string, std::string> plugin_hashes_;
  std::map<std::string, std::string> file_hashes_;
};

}  // namespace ermine
