#include <ermine/data/synthetic.hpp>
#include <ermine/model/plugin.hpp>

namespace ermine {

struct Elliptical : SyntheticDesign {
  explicit Elliptical(Params& params) : SyntheticDesign{params, read_label_law(params), read_scale(params)} {}
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Elliptical, "Gaussian rows, each multiplied by a random scale sigma")
