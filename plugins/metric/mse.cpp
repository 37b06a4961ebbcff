#include <ermine/model/plugin.hpp>

namespace ermine {

struct MeanSquaredError : Metric {
  void error(const Loss& loss, In z, In y, Out result) const override {
    loss.response(z, result);
    pointwise(result, y, result, [](double mean, double label) { return square(mean - label); });
  }
  [[nodiscard]] std::optional<double> closed_form(const Loss& loss, const Population& population,
                                                  const Overlap& overlap) const override {
    return has_identity_response(loss) ? mean_squared_residual(population, overlap) : std::nullopt;
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::MeanSquaredError, "the mean squared difference between the label and the mean response")
