#include <fmt/format.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/pipeline/cell_runner.hpp>
#include <ermine/pipeline/plan.hpp>
#include <ermine/pipeline/provenance.hpp>
#include <ermine/spec/settings.hpp>

namespace ermine {

void write_cell_tables(Index cell, const StoredCell& stored, const OutputFolder& folder) {
  for (const auto& [name, csv] : stored.tables)
    folder.write(fmt::format("cells/{}/{}.csv", cell + 1, name), csv);
}

std::map<std::string, std::string> plugin_hashes(const Registry& plugins) {
  std::map<std::string, std::string> hashes;
  for (const auto& file : plugins.used()) hashes[file.stem()] += ByteSource(file).finish();
  return hashes;
}

CellRunner::CellRunner(const Spec& spec, const Outline& outline, const std::vector<std::string>& settings,
                       const Registry& plugins)
    : cells(outline.cell_count()),
      spec_(spec),
      outline_(outline),
      settings_(settings),
      plugins_(plugins),
      build_(build_hash()),
      plugin_hashes_(plugin_hashes(plugins)) {}

std::string CellRunner::key(Index cell) const {
  return hash_of(fmt::format("{} {} {}", settings_[cell / outline_.replicates], cell % outline_.replicates,
                             outline_.keep_cells));
}

StoredCell CellRunner::compute(Index cell) const {
  const Index setting = cell / outline_.replicates;
  const Index replicate = cell % outline_.replicates;
  StoredCell stored{build_};
  for (const auto& [name, hash] : plugin_hashes_) {
    if (name == error_rate_metric || settings_[setting].find(name) != std::string::npos)
      stored.plugins[name] = hash;
  }
  try {
    Results results = Plan(outline_.sweep.apply(spec_, setting), plugins_).run(replicate);
    for (const DataTable& table : results.tables) {
      if (outline_.keep_cells) stored.tables[table.name] = to_csv(table);
    }
    stored.cell = Cell(std::move(results));
  } catch (const std::runtime_error& error) {
    stored.cell.status = error.what();
    stored.cell.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
  }
  for (Comparison& one : stored.cell.comparisons) {
    if (replicate > 0) one.law = {};  // pooling uses the first replicate's
  }
  return stored;
}

std::string CellRunner::changed_input(const Cell& cell) {
  for (const Value& file : cell.inputs.items) {
    if (!std::filesystem::is_regular_file(file.key)) return file.key;  // a pipe cannot be read twice
    std::string& hash = file_hashes_[file.key];
    if (hash.empty()) hash = ByteSource(file.key).finish();
    if (!file.text.ends_with(hash)) return file.key;
  }
  return "";
}

std::string CellRunner::why_stale(const StoredCell& stored) {
  if (stored.build != build_) return "ermine itself was rebuilt";
  if (!stored.cell.ok()) return "it failed last time";
  for (const auto& [name, hash] : stored.plugins) {
    const auto now = plugin_hashes_.find(name);
    if (now != plugin_hashes_.end() && now->second != hash) return "the plugin " + in_quotes(name) + " changed";
  }
  const std::string file = changed_input(stored.cell);
  return file.empty() ? "" : file + " changed";
}

void CellRunner::accept(Index cell, StoredCell stored, const OutputFolder& folder) {
  write_cell_tables(cell, stored, folder);
  cells[cell] = std::move(stored.cell);
}

std::vector<Index> CellRunner::recall(const std::vector<Index>& wanted, const Journal& journal,
                                      const OutputFolder& folder, Results& results) {
  if (journal.empty()) return wanted;
  std::vector<Index> missing;
  std::map<std::string, Index> reasons;
  for (const Index cell : wanted) {
    check_interrupt();
    std::string reason = "no earlier run finished these settings, with these defaults";
    if (const std::optional<std::string> record = journal.find(key(cell))) {
      StoredCell stored = read_cell_record(*record);
      reason = why_stale(stored);
      if (reason.empty()) {
        accept(cell, std::move(stored), folder);
        continue;
      }
    }
    missing.push_back(cell);
    ++reasons[reason];
  }
  results.summary.set("reused_cells", std::ssize(wanted) - std::ssize(missing));
  results.note(fmt::format("{} of {} came from earlier runs", wanted.size() - missing.size(),
                           count_of(std::ssize(wanted), "cell")));
  for (const auto& [reason, count] : reasons)
    results.note(fmt::format("{} had to be run: {}", count_of(count, "cell"), reason));
  return missing;
}

void CellRunner::serve(Team& team) const {
  serve_tasks(team, [&](Index cell) { return to_record(compute(cell)); });
}

void CellRunner::run(const std::vector<Index>& missing, Journal& journal, const OutputFolder& folder,
                     Team* team) {
  Progress progress("running cells", std::ssize(missing));
  const auto collect = [&](Index cell, StoredCell stored) {
    if (!stored.cell.bad_input) journal.add(key(cell), to_record(stored));
    accept(cell, std::move(stored), folder);
    progress.advance(1);
  };
  if (team == nullptr) {
    parallel_for(std::ssize(missing), [&](Index k) { collect(missing[k], compute(missing[k])); });
    return;
  }
  share_tasks(
      *team, missing, [&](Index cell) { collect(cell, compute(cell)); },
      [&](Index cell, const std::string& record) {
        StoredCell stored = read_cell_record(record);
        if (const std::string file = changed_input(stored.cell); !file.empty()) {
          throw InputError(file, "another rank read other data from this file than rank 0 does",
                           "Give every machine the same file, and leave it unchanged during the run");
        }
        collect(cell, std::move(stored));
      });
}

}  // namespace ermine
