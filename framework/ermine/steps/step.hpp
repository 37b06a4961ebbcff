#pragma once

#include <ermine/output/results.hpp>
#include <ermine/spec/settings.hpp>

namespace ermine {

class Run;

/// One stage of a run. Its constructor reads its options and refuses what cannot work, before any computing.
class Step {
 public:
  virtual ~Step() = default;

  [[nodiscard]] virtual bool needs_data() const { return true; }
  /// Whether rows without a label stay among the training rows. Such a step runs alone.
  [[nodiscard]] virtual bool needs_unlabelled() const { return false; }
  /// The part that is timed. What later steps need goes into `run`.
  virtual void compute(Run& run) = 0;
  /// Whether ranks split its work. Those other than the leader then call `assist` in place of `compute`.
  [[nodiscard]] virtual bool is_shared() const { return false; }
  virtual void assist(Run& /*run*/) {}
  /// Fills in this step's part of the summary, and adds its tables and findings.
  virtual void report(const Run& run, Value& summary, Results& results) const = 0;
};

struct StepKind {
  std::string name;
  std::vector<std::string> needs;
  std::unique_ptr<Step> (*create)(Params& options, const Settings& settings);
};

/// Every step, in the order in which they run. A new step is a file in steps/ and a line in this list.
const std::vector<StepKind>& step_kinds();
std::vector<std::string> step_names();

}  // namespace ermine
