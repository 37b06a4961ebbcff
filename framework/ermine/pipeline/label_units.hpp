#pragma once

#include <ermine/spec/settings.hpp>

namespace ermine {

/// Settings that are measured in the label's unit, and that a spec for real data has left to their defaults. No
/// fixed number suits both dollars and grams, so they are set from the data, once, before any step. They are
/// a loss's width, such as Huber's `delta`, and the lasso part of an elastic net that is to be tuned.
class LabelUnits {
 public:
  LabelUnits() = default;
  /// `resolved` is `spec` with its defaults filled in.
  LabelUnits(const Spec& spec, const Spec& resolved, const Settings& settings);

  /// The paths of those settings, such as loss.delta.
  [[nodiscard]] std::vector<std::string> paths() const;
  /// A map from each path to its value for these rows.
  [[nodiscard]] Value values(const Spec& spec, const PluginSource& plugins, const Rows& rows) const;

 private:
  std::string width_;
  std::optional<double> l1_;
  bool intercept_ = true;
};

/// The spec with a map of such values filled in. A null value removes its key.
Value with_settings(Value spec, const Value& values);

}  // namespace ermine
