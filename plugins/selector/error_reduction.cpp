// Loss reduction, mended for heavy tails in two ways. A mean loss is ruled by a few far rows, whose classes
// matter no more than any other's: so a row of the pool counts only if it is near the boundary, and by the
// share of its own uncertainty that a label would remove. And a far candidate promises more than one label can
// tell: so one whose reach is above the median is marked down in proportion.
#include <ermine/model/plugin.hpp>

namespace ermine {

class ErrorReduction : public Selector {
 public:
  explicit ErrorReduction(Params& params)
      : shortlist_(params.integer("shortlist", 100, {1, infinity},
                                  "rows nearest to the boundary that are scored in each round")),
        doubt_(
            params.real("doubt", 0.07, positive,
                        "a pool row counts if its margin is within about this times the root of its reach")) {}

  void score(Candidates& candidates, Out result) const override {
    const bool classes = candidates.two_classes();
    const auto weight = [&](double prediction, double curvature, double reach) {
      const double distance = prediction / (doubt_ * std::sqrt(reach));
      // In a small pool no row may be near the boundary. A faint, slowly falling tail then still ranks the
      // candidates.
      constexpr double tail_weight = 1e-3;
      return classes ? (normal_density(distance) + tail_weight / (1 + square(distance))) / reach : curvature;
    };
    candidates.pool_effects(weight, result);
    const In c = candidates.curvatures();
    const In reach = candidates.reaches();
    std::vector<double> sorted(reach.begin(), reach.end());
    std::sort(sorted.begin(), sorted.end());
    const double usual = sorted[sorted.size() / 2];
    for (std::size_t k = 0; k < result.size(); ++k) {
      result[k] *= c[k] / (1 + c[k] * reach[k]) * (classes && reach[k] > usual ? usual / reach[k] : 1);
    }
  }
  [[nodiscard]] SelectorTraits traits() const override {
    return {.shortlist = shortlist_, .near_boundary = true};
  }
  [[nodiscard]] std::string reason() const override {
    return "its label would tell most about the rows that are still in doubt";
  }

 private:
  Index shortlist_;
  double doubt_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::ErrorReduction, "near the boundary, the row that tells most about other doubtful rows")
