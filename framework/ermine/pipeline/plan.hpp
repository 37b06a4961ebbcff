#pragma once

#include <ermine/base/team.hpp>
#include <ermine/pipeline/label_units.hpp>
#include <ermine/spec/spec.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {

/// One setting of a spec, checked and ready to run once.
class Plan {
 public:
  /// Throws InputError for anything wrong in the spec. Reads no data. `plugins` must outlive it.
  Plan(const Spec& spec, const PluginSource& plugins);

  /// The keys of a spec that it reads.
  static std::vector<std::string> keys() {
    return {"seed", "design", "loss", "penalty", "metric", "intercept", "standardize", "steps"};
  }

  [[nodiscard]] const Settings& settings() const { return *settings_; }
  /// The spec with every default filled in, and the steps that others need. It leaves out those that follow
  /// from the data; a run gives them in its summary, under `from_data`.
  [[nodiscard]] const Value& resolved() const { return resolved_; }
  [[nodiscard]] bool needs_data() const;
  [[nodiscard]] DrawRequest request(Index replicate) const;

  /// Lets the other ranks of a team, which call `assist`, split the deletions of the next run.
  void share_with(Team& team);
  /// The part of a rank other than the leader: the steps up to the shared one, and its share of that.
  void assist(Team& team);
  /// Draws the data, if they are needed, and runs the steps.
  Results run(Index replicate);
  /// The same on data that are at hand.
  Results run(std::shared_ptr<const Dataset> data, Index replicate = 0);

 private:
  void read_steps(Params& spec);
  /// Becomes the plan with the settings that follow from these data, and returns them.
  Value settle(const Dataset& data);

  Spec spec_;
  const PluginSource* plugins_;
  LabelUnits label_units_;
  std::optional<Settings> settings_;
  std::vector<std::pair<std::string, std::unique_ptr<Step>>> steps_;
  Value resolved_;
  Team* team_ = nullptr;
};

}  // namespace ermine
