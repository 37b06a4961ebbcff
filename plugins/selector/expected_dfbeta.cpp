#include <ermine/model/plugin.hpp>

namespace ermine {

struct ExpectedDfbeta : Selector {
  void score(Candidates& candidates, Out result) const override {
    candidates.step_lengths(result);
    const In c = candidates.curvatures();
    const In reach = candidates.reaches();
    for (std::size_t k = 0; k < result.size(); ++k) result[k] *= c[k] / square(1 + c[k] * reach[k]);
  }
  [[nodiscard]] std::string reason() const override {
    return "its label is expected to move the coefficients most";
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::ExpectedDfbeta, "the largest expected change of the coefficients")
