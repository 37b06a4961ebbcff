#include <ermine/model/plugin.hpp>

namespace ermine {

struct LossReduction : Selector {
  void score(Candidates& candidates, Out result) const override {
    candidates.pool_effects([](double /*prediction*/, double curvature, double /*reach*/) { return curvature; },
                            result);
    const In c = candidates.curvatures();
    const In reach = candidates.reaches();
    for (std::size_t k = 0; k < result.size(); ++k) result[k] *= c[k] / (1 + c[k] * reach[k]);
  }
  [[nodiscard]] std::string reason() const override {
    return "its label is expected to lower the pool's loss most";
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::LossReduction, "the largest expected fall of the pool's mean loss")
