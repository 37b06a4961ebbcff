#pragma once

#include <ermine/base/team.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/output/output_folder.hpp>
#include <ermine/pipeline/cell.hpp>
#include <ermine/pipeline/journal.hpp>
#include <ermine/spec/sweep.hpp>

namespace ermine {

/// Gets a study's cells: from the journal where its record still holds, and else by running them.
class CellRunner {
 public:
  /// `settings` has each setting's resolved spec, as text.
  CellRunner(const Spec& spec, const Sweep& sweep, const std::vector<std::string>& settings, Index replicates,
             bool keep_tables, const Registry& plugins);

  /// A rank other than the leader computes what it is handed, and throws PartDone.
  void serve(Team& team) const;

  /// Fills in those of `wanted` that the journal has, and gives the others. It notes what it reused, and why it
  /// could not. A cell that failed is run again. When `merging`, nothing will be run, so failed cells are
  /// taken, and records must agree with the first one, not with this machine's build, plugins and files.
  std::vector<Index> recall(const std::vector<Index>& wanted, const Journal& journal, bool merging,
                            const OutputFolder& folder, Results& results);
  void run(const std::vector<Index>& missing, Journal& journal, const OutputFolder& folder, Team* team);

  std::vector<Cell> cells;

 private:
  [[nodiscard]] std::string key(Index cell) const;
  /// A cell's record.
  [[nodiscard]] std::string compute(Index cell) const;
  /// "" if the record holds.
  std::string why_stale(const std::string& record, bool merging);
  void accept(Index cell, const std::string& record, const OutputFolder& folder);

  const Spec& spec_;
  const Sweep& sweep_;
  const std::vector<std::string>& settings_;
  Index replicates_;
  bool keep_tables_;
  const Registry& plugins_;
  std::string build_;
  std::string merged_build_;
  std::map<std::string, std::string> plugin_hashes_;  ///< by name
  std::map<std::string, std::string> file_hashes_;
};

}  // namespace ermine
