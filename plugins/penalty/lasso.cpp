#include <ermine/model/plugin.hpp>

namespace ermine {

struct Lasso : ElasticPenalty {
  explicit Lasso(Params& params)
      : ElasticPenalty({.l1 = params.real("lambda", 0.1, non_negative, "strength, beside the mean loss")}) {}
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Lasso, "lambda |w|_1")
