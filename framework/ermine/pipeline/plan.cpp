#include <algorithm>
#include <set>

#include <ermine/base/memory.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/pipeline/plan.hpp>
#include <ermine/steps/run.hpp>

namespace ermine {
namespace {

void require_same_files(Team& team, const Dataset& data) {
  std::string hashes;
  for (const InputFile& file : data.files) hashes += file.hash;
  require_same_job(team, {{"data in their input files", hashes}});
}

}  // namespace

Plan::Plan(const Spec& spec, const PluginSource& plugins) : spec_(spec), plugins_(&plugins) {
  Params params(spec.tree(), "the spec", &plugins);
  params.allow_only(keys());
  settings_.emplace(params, plugins);
  read_steps(params);
  resolved_ = params.resolved();
  if (!needs_data()) return;
  settings_->design->require_drawable();
  label_units_ = LabelUnits(spec, Spec(resolved_, step_names()), *settings_);
  Value unknown;
  for (const std::string& path : label_units_.paths()) unknown.set(path, {});
  resolved_ = with_settings(std::move(resolved_), unknown);
}

Value Plan::settle(const Dataset& data) {
  if (label_units_.paths().empty()) return {};
  Value values = label_units_.values(spec_, *plugins_, data.train);
  Team* const team = team_;
  *this = Plan(Spec(with_settings(spec_.tree(), values), step_names()), *plugins_);
  team_ = team;
  return values;
}

void Plan::read_steps(Params& spec) {
  const Value listed = spec.raw("steps", "a list of steps", "what to compute");
  std::set<std::string> wanted;
  for (auto kind = step_kinds().rbegin(); kind != step_kinds().rend(); ++kind) {
    if (listed.find(kind->name) == nullptr && !wanted.contains(kind->name)) continue;
    wanted.insert(kind->name);
    wanted.insert(kind->needs.begin(), kind->needs.end());
  }
  Value saved;
  for (const StepKind& kind : step_kinds()) {
    if (!wanted.contains(kind.name)) continue;
    Value given = listed.find(kind.name) != nullptr ? *listed.find(kind.name) : Value();
    if (given.origin.where.empty()) given.origin = listed.origin;
    Params options = spec.nested(given, "the step '" + kind.name + "'");
    options.read_all([&] { steps_.emplace_back(kind.name, kind.create(options, *settings_)); });
    Value step;
    step.set(kind.name, options.resolved());
    saved.append(step);
  }
  spec.save("steps", saved);
  if (steps_.size() > 1 && request(0).keep_unlabelled)
    spec.refuse("steps", "a step for unlabelled rows runs alone", "Remove the others");
}

bool Plan::needs_data() const {
  return std::any_of(steps_.begin(), steps_.end(), [](const auto& step) { return step.second->needs_data(); });
}

DrawRequest Plan::request(Index replicate) const {
  const bool unlabelled = std::any_of(steps_.begin(), steps_.end(),
                                      [](const auto& step) { return step.second->needs_unlabelled(); });
  DrawRequest request{settings_->seed, replicate, settings_->labels(), settings_->intercept, unlabelled};
  request.penalised = ridge_strength(*settings_->penalty) != 0;
  return request;
}

void Plan::share_with(Team& team) {
  for (const auto& [name, step] : steps_) {
    if (step->is_shared()) team_ = &team;
  }
}

void Plan::assist(Team& team) {
  share_with(team);
  if (team_ == nullptr) return;
  const auto data = std::make_shared<const Dataset>(settings_->design->draw(request(0)));
  require_consistent(*data, request(0));
  settle(*data);
  Run run(*settings_, resolved_, data, request(0));
  run.team = team_;
  require_same_files(team, *run.data);
  for (const auto& [name, step] : steps_) {
    if (step->is_shared()) return step->assist(run);
    step->compute(run);
  }
}

Results Plan::run(Index replicate) {
  if (!needs_data()) return run(nullptr, replicate);
  const Stopwatch watch;
  auto data = std::make_shared<const Dataset>(settings_->design->draw(request(replicate)));
  const double seconds = watch.seconds();
  if (!data->files.empty()) release_freed_memory();
  Results results = run(std::move(data), replicate);
  results.summary.entry("data").set("seconds", seconds);
  return results;
}

Results Plan::run(std::shared_ptr<const Dataset> data, Index replicate) {
  if (data) require_consistent(*data, request(replicate));
  const Value from_data = data ? settle(*data) : Value();
  Run run(*settings_, resolved_, std::move(data), request(replicate));
  run.team = team_;
  if (team_ != nullptr) require_same_files(*team_, *run.data);
  Results results;
  run.report_data(results);
  if (!from_data.is_null()) results.summary.set("from_data", from_data);
  for (const auto& [name, step] : steps_) {
    const Stopwatch watch;
    step->compute(run);
    const double seconds = watch.seconds();
    Value summary;
    step->report(run, summary, results);
    summary.set("seconds", seconds);
    results.summary.set(name, std::move(summary));
  }
  return results;
}

}  // namespace ermine
