#include <ermine/model/plugin.hpp>

namespace ermine {

struct RandomSelector : Selector {
  void score(Candidates& candidates, Out result) const override { candidates.uniform(result); }
  [[nodiscard]] SelectorTraits traits() const override { return {.shortlist = 1}; }
  [[nodiscard]] std::string reason() const override { return "it was drawn at random"; }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::RandomSelector, "any row, with equal chance")
