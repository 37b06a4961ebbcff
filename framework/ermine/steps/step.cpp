#include <ermine/steps/step.hpp>

namespace ermine {

using StepFactory = std::unique_ptr<Step>(Params&, const Settings&);
StepFactory tune_step, fit_step, leaks_step, loo_step, diagnose_step, delete_step, search_step, theory_step,
    infer_step, select_step, subsample_step, plane_step,
    suggest_step;  // NOLINT(readability-isolate-declaration)

const std::vector<StepKind>& step_kinds() {
  static const std::vector<StepKind> kinds{
      {"tune", {"fit"}, tune_step},      {"fit", {}, fit_step},
      {"leaks", {"fit"}, leaks_step},    {"loo", {"fit"}, loo_step},
      {"delete", {"fit"}, delete_step},  {"diagnose", {"leaks", "loo"}, diagnose_step},
      {"search", {"fit"}, search_step},  {"theory", {}, theory_step},
      {"infer", {"fit"}, infer_step},    {"select", {}, select_step},
      {"subsample", {}, subsample_step}, {"plane", {"fit"}, plane_step},
      {"suggest", {}, suggest_step},
  };
  return kinds;
}

std::vector<std::string> step_names() {
  std::vector<std::string> names;
  for (const StepKind& kind : step_kinds()) names.push_back(kind.name);
  return names;
}

}  // namespace ermine
