// A design. A label function is enough for the data and the exact population error.
#include <ermine/data/synthetic.hpp>
#include <ermine/model/plugin.hpp>

class Saturating : public ermine::SyntheticDesign {
 public:
  explicit Saturating(ermine::Params& params) : SyntheticDesign(params, labels(params)) {}

 private:
  static std::shared_ptr<const ermine::LabelLaw> labels(ermine::Params& params) {
    const double sd = params.real("sd", 0.3, ermine::positive, "standard deviation of the noise");
    return ermine::label_law(ermine::Labels::real,
                             [sd](double signal, double normal) { return std::tanh(signal) + sd * normal; });
  }
};

ERMINE_PLUGIN(Saturating, "Gaussian rows, with labels tanh(x.beta) plus noise")
