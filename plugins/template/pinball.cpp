// A metric. Its pointwise error is enough for test rows and, by quadrature, for the population.
#include <ermine/model/plugin.hpp>

class Pinball : public ermine::Metric {
 public:
  explicit Pinball(ermine::Params& params)
      : level_(params.real("level", 0.5, ermine::probability, "the quantile that it rewards")) {}

  void error(const ermine::Loss& /*loss*/, ermine::In z, ermine::In y, ermine::Out result) const override {
    ermine::pointwise(z, y, result,
                      [level = level_](double a, double b) { return (b - a) * (b > a ? level : level - 1); });
  }

 private:
  double level_;
};

ERMINE_PLUGIN(Pinball, "the quantile loss of the prediction")
