#pragma once

#include <ermine/base/value.hpp>

namespace ermine {

/// A plugin's setting in words: "ridge (lambda 0.1)".
std::string in_words(const Value& plugin);

/// A spec as it was typed, and the changes that overrides and sweeps make to it. Its `steps` are kept as a map
/// from each step's name to its options.
class Spec {
 public:
  /// `step_names` are all that exist: a path that starts with one addresses that step's options.
  Spec(Value tree, std::vector<std::string> step_names);

  [[nodiscard]] const Value& tree() const { return tree_; }

  /// The value at a dotted path, or null.
  [[nodiscard]] const Value* find(const std::string& path) const;
  /// Sets the value at a dotted path such as design.noise.sd or loo.method. Null removes the key.
  void set(const std::string& path, Value value);
  /// Applies "path=value" from the command line. A setting that it fixes is no longer swept.
  void override_with(const std::string& assignment);

 private:
  void normalise_steps();
  [[nodiscard]] std::vector<std::string> keys_of(const std::string& path, const Origin& origin) const;

  Value tree_;
  std::vector<std::string> step_names_;
};

}  // namespace ermine
