#include <ermine/model/plugin.hpp>
#include <ermine/numerics/roots.hpp>

namespace ermine {

struct MeanAbsoluteError : Metric {
  void error(const Loss& loss, In z, In y, Out result) const override {
    loss.response(z, result);
    pointwise(result, y, result, [](double mean, double label) { return std::abs(mean - label); });
  }
  // Where the mean response meets the label.
  [[nodiscard]] std::vector<double> kinks(const Loss& loss, double y) const override {
    const auto gap = [&](double z) {
      double mean = 0;
      loss.response({&z, 1}, {&mean, 1});
      return mean - y;
    };
    constexpr double reach = 30;  // of the search: an exponential response then spans 1e-13 to 1e13
    if (gap(y) == 0) return {y};
    return {gap(-reach) < 0 && gap(reach) > 0 ? find_root(gap, -reach, reach) : 0};
  }
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::MeanAbsoluteError, "the mean absolute difference between the label and the mean response")
