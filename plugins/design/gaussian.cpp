#include <ermine/data/synthetic.hpp>
#include <ermine/model/plugin.hpp>

namespace ermine {

struct Gaussian : SyntheticDesign {
  explicit Gaussian(Params& params) : SyntheticDesign(params, read_label_law(params)) {}
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::Gaussian, "Gaussian rows, with labels that depend on x.beta")
