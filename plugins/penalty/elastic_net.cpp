#include <ermine/model/plugin.hpp>

namespace ermine {

struct ElasticNet : ElasticPenalty {
  explicit ElasticNet(Params& params)
      : ElasticPenalty({params.real("l1", 0.1, non_negative, "strength of the lasso part"),
                        params.real("l2", 0.1, non_negative, "strength of the ridge part")}) {}
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::ElasticNet, "l1 |w|_1 + l2 |w|^2 / 2")
