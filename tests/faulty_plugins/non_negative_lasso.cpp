#include <algorithm>

#include <ermine/model/plugin.hpp>

/// A lasso with a weight for each coefficient, infinite where one is negative. It is right unless `prox_factor`
/// is set.
class NonNegativeLasso : public ermine::Penalty {
 public:
  explicit NonNegativeLasso(ermine::Params& params)
      : weights_(params.reals("weights", std::vector(10, 0.1), ermine::non_negative, "one for each feature")),
        prox_factor_(params.real("prox_factor", 1, ermine::positive, "a mistake in the prox's step")) {}

  [[nodiscard]] double value(ermine::In w) const override {
    double sum = 0;
    for (std::size_t j = 0; j < w.size(); ++j) sum += w[j] < 0 ? ermine::infinity : weights_.at(j) * w[j];
    return sum;
  }
  void prox(ermine::In w, double step, ermine::Out result) const override {
    for (std::size_t j = 0; j < w.size(); ++j)
      result[j] = std::max(0.0, w[j] - prox_factor_ * step * weights_.at(j));
  }
  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    auto copy = std::make_unique<NonNegativeLasso>(*this);
    for (double& weight : copy->weights_) weight *= factor;
    return copy;
  }

 private:
  std::vector<double> weights_;
  double prox_factor_;
};

ERMINE_PLUGIN(NonNegativeLasso, "a weighted lasso on coefficients that are not negative")
