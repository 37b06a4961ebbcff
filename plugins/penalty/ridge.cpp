#include <ermine/model/plugin.hpp>

namespace ermine {

struct Ridge : ElasticPenalty {
  explicit Ridge(Params& params)
      : ElasticPenalty({.l2 = params.real("lambda", 0.1, non_negative, "strength, beside the mean loss")}) {}
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Ridge, "lambda |w|^2 / 2")
