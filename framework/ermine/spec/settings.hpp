#pragma once

#include <ermine/model/plugin.hpp>
#include <ermine/spec/spec.hpp>

namespace ermine {

// The only plugins that the framework names, and only as defaults.
inline constexpr const char* default_penalty = "none";
inline const char* default_selector(const Loss& loss) {
  return loss.traits().labels == Labels::binary ? "margin" : "error_reduction";
}
inline constexpr const char* error_rate_metric = "misclassification";

/// The model and the data that a spec describes, with its plugins built and their pairing checked.
struct Settings {
  Settings(Params& spec, const PluginSource& plugins);

  std::uint64_t seed;
  std::shared_ptr<const Design> design;
  std::shared_ptr<const Loss> loss;
  std::shared_ptr<const Penalty> penalty;
  std::shared_ptr<const Metric> metric;
  std::shared_ptr<const Metric> error_rate;  ///< reported beside the metric, for two classes from a file
  std::optional<Population> population;      ///< of a synthetic design
  bool intercept;
  bool standardize;

  /// What the loss and the metric need of the labels.
  [[nodiscard]] Labels labels() const {
    return metric->traits().needs_two_classes ? Labels::binary : loss->traits().labels;
  }
};

}  // namespace ermine
