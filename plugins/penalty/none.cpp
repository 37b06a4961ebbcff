#include <ermine/model/plugin.hpp>

namespace ermine {

struct NoPenalty : ElasticPenalty {
  NoPenalty() : ElasticPenalty({}) {}
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::NoPenalty, "no penalty")
