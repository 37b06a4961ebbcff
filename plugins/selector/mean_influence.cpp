#include <ermine/model/plugin.hpp>

namespace ermine {

struct MeanInfluence : Selector {
  void score(Candidates& candidates, Out result) const override {
    candidates.mean_influences(result);
    for (double& influence : result) influence = -influence;
  }
  [[nodiscard]] SelectorTraits traits() const override { return {.needs_two_classes = true}; }
  [[nodiscard]] std::string reason() const override { return "in theory, rows at its margin help most"; }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::MeanInfluence, "the most helpful mean influence given the margin, by the limiting theory")
