// Loss reduction, mended for heavy tails. A mean loss is ruled by a few far rows, whose predictions are uncertain but
// whose classes are not, or matter no more than any other's. So each row of the pool counts by the share of its own
// uncertainty that a label would remove, and by how likely its class is to be wrong.
#include <ermine/model/plugin.hpp>

namespace ermine {

class ErrorReduction : public Selector {
 public:
  explicit ErrorReduction(Params& params)
      : shortlist_(params.integer("shortlist", 200, {1, infinity}, "rows nearest to the boundary that are scored in each round")),
        doubt_(params.real("doubt", 0.5, positive, "a pool row counts if its margin is within about this many standard deviations")) {}

  void score(Candidates& candidates, Out result) const override {
    const bool classes = candidates.two_classes();
    candidates.pool_effects([&](double prediction, double curvature, double reach) {
      return classes ? normal_density(prediction / (doubt_ * std::sqrt(reach))) / reach : curvature;
    }, result);
    const In c = candidates.curvatures();
    const In reach = candidates.reaches();
    for (std::size_t k = 0; k < result.size(); ++k) result[k] *= c[k] / (1 + c[k] * reach[k]);
  }
  [[nodiscard]] SelectorTraits traits() const override { return {.shortlist = shortlist_, .near_boundary = true}; }
  [[nodiscard]] std::string reason() const override { return "its label would tell most about the rows that are still in doubt"; }

 private:
  Index shortlist_;
  double doubt_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::ErrorReduction, "near the boundary, the row that tells most about other doubtful rows")
