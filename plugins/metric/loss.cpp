#include <ermine/model/plugin.hpp>
#include <ermine/model/population_error.hpp>

namespace ermine {

struct OwnLoss : LossAsMetric {
  [[nodiscard]] std::vector<double> kinks(const Loss& loss, double y) const override {
    const std::vector<double> own = loss.kinks(y);
    return own.empty() ? Metric::kinks(loss, y) : own;
  }

  // A loss that is a multiple of the squared residual.
  [[nodiscard]] std::optional<double> closed_form(const Loss& loss, const Population& population,
                                                  const Overlap& overlap) const override {
    if (!is_quadratic(loss)) return std::nullopt;
    const std::vector<double> z{1, -1, 0};
    std::vector<double> value(3);
    loss.value(z, std::vector<double>(3), value);
    const bool centred = value[0] == value[1] && value[2] == 0 &&
                         depends_on_residual([&](In a, In b, Out result) { loss.value(a, b, result); });
    const auto squared = mean_squared_residual(population, overlap);
    return centred && squared ? std::optional(value[0] * *squared) : std::nullopt;
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::OwnLoss, "the mean of the model's own loss")
