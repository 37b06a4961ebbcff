#include <ermine/model/plugin.hpp>

namespace ermine {

struct Margin : Selector {
  void score(Candidates& candidates, Out result) const override {
    for (std::size_t k = 0; const double z : candidates.predictions()) result[k++] = -std::abs(z);
  }
  [[nodiscard]] SelectorTraits traits() const override {
    return {.shortlist = 1, .near_boundary = true, .needs_two_classes = true};
  }
  [[nodiscard]] std::string reason() const override { return "it is the nearest to the decision boundary"; }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Margin, "the row nearest to the decision boundary")
