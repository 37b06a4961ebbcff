#include <fmt/format.h>

#include <ermine/base/packing.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/loader/locations.hpp>
#include <ermine/pipeline/cell_runner.hpp>
#include <ermine/pipeline/plan.hpp>

namespace ermine {

template <class Io>
void fields(Io& io, Comparison& one) {
  io(one.quantity, one.sorted, one.law.x, one.law.cdf, one.law_name);
}
template <class Io>
void fields(Io& io, Curve& curve) {
  io(curve.figure, curve.x_label, curve.y_label, curve.result, curve.label, curve.baseline);
}
template <class Io>
void fields(Io& io, Cell& cell) {
  io(cell.status, cell.bad_input, cell.inputs, cell.values, cell.headlines, cell.notes, cell.comparisons,
     cell.curves);
}

// A record is the build as text, the plugins' hashes, the cell, and its tables. Shards are stored as records,
// so a change of this layout needs a migration; tests/stored holds some to show that.
CellRunner::CellRunner(const Spec& spec, const Sweep& sweep, const std::vector<std::string>& settings,
                       Index replicates, bool keep_tables, const Registry& plugins)
    : cells(sweep.size() * replicates),
      spec_(spec),
      sweep_(sweep),
      settings_(settings),
      replicates_(replicates),
      keep_tables_(keep_tables),
      plugins_(plugins) {
  for (const auto& file : own_binaries()) build_ += ByteSource(file).finish();
  for (const auto& file : plugins.used()) plugin_hashes_[file.stem()] += ByteSource(file).finish();
}

std::string CellRunner::key(Index cell) const {
  return fmt::format("{} {} {}", settings_[cell / replicates_], cell % replicates_, keep_tables_);
}

std::string CellRunner::compute(Index number) const {
  Cell cell;
  Value tables;
  try {
    Results results = Plan(sweep_.apply(spec_, number / replicates_), plugins_).run(number % replicates_);
    for (const DataTable& table : results.tables) {
      if (keep_tables_) tables.set(table.name, to_csv(table));
    }
    cell = Cell(std::move(results));
  } catch (const std::runtime_error& error) {
    cell.status = error.what();
    cell.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
  }
  for (Comparison& one : cell.comparisons) {
    if (number % replicates_ > 0) one.law = {};  // pooling uses the first replicate's
  }
  Value used;
  for (const auto& [name, hash] : plugin_hashes_) {
    if (settings_[number / replicates_].find(name) != std::string::npos) used.set(name, hash);
  }
  return build_ + pack(used, cell, tables);
}

std::string CellRunner::why_stale(const std::string& record, bool merging) {
  if (merging && merged_build_.empty()) {
    merged_build_ = record.substr(0, build_.size());
    plugin_hashes_.clear();
  }
  if (!record.starts_with(merging ? merged_build_ : build_)) return "ermine itself was rebuilt";
  Value used;
  Cell cell;
  unpack(std::string_view(record).substr(build_.size()), used, cell);
  if (!cell.ok() && !merging) return "it failed last time";
  for (const Value& plugin : used.items) {
    if (merging) plugin_hashes_.try_emplace(plugin.key, plugin.text);
    const auto now = plugin_hashes_.find(plugin.key);
    if (now != plugin_hashes_.end() && now->second != plugin.text)
      return "the plugin " + in_quotes(plugin.key) + " changed";
  }
  for (const Value& file : cell.inputs.items) {
    std::string& hash = file_hashes_[file.key];
    if (hash.empty()) hash = merging ? file.text : ByteSource(file.key).finish();
    if (!file.text.ends_with(hash)) return file.key + " changed";
  }
  return "";
}

void CellRunner::accept(Index cell, const std::string& record, const OutputFolder& folder) {
  Value used;
  Value tables;
  unpack(std::string_view(record).substr(build_.size()), used, cells[cell], tables);
  for (const Value& table : tables.items)
    folder.write(fmt::format("cells/{}/{}.csv", cell + 1, table.key), table.text);
}

std::vector<Index> CellRunner::recall(const std::vector<Index>& wanted, const Journal& journal, bool merging,
                                      const OutputFolder& folder, Results& results) {
  if (journal.empty()) return wanted;
  std::vector<Index> missing;
  std::map<std::string, Index> reasons;
  for (const Index cell : wanted) {
    check_interrupt();
    const std::optional<std::string> record = journal.find(key(cell));
    const std::string reason = record ? why_stale(*record, merging) : "no earlier run finished these settings";
    if (reason.empty()) {
      accept(cell, *record, folder);
    } else {
      missing.push_back(cell);
      ++reasons[reason];
    }
  }
  results.summary.set("reused_cells", std::ssize(wanted) - std::ssize(missing));
  results.note(fmt::format("{} of {} came from earlier runs", wanted.size() - missing.size(),
                           count_of(std::ssize(wanted), "cell")));
  if (!merged_build_.empty() && merged_build_ != build_)
    results.note("the cells were computed by another build of ermine than the one that merged them");
  for (const auto& [reason, count] : reasons)
    results.note(fmt::format("{} {}: {}", count_of(count, "cell"),
                             merging ? "could not be used" : "had to be run", reason));
  return missing;
}

void CellRunner::serve(Team& team) const {
  share_tasks(team, {}, [&](Index cell) { return compute(cell); }, {});
}

void CellRunner::run(const std::vector<Index>& missing, Journal& journal, const OutputFolder& folder,
                     Team* team) {
  Progress progress("running cells", std::ssize(missing));
  const auto collect = [&](Index cell, const std::string& record) {
    if (!record.starts_with(build_))
      throw ComputeError("the ranks run different builds of ermine. Install the same one on every machine");
    accept(cell, record, folder);
    if (!cells[cell].bad_input) journal.add(key(cell), record);
    progress.advance(1);
  };
  if (team != nullptr)
    return share_tasks(
        *team, missing, [&](Index cell) { return compute(cell); }, collect);
  parallel_for(std::ssize(missing), [&](Index k) { collect(missing[k], compute(missing[k])); });
}

}  // namespace ermine
