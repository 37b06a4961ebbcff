#pragma once

#include <ermine/model/design.hpp>
#include <ermine/output/results.hpp>

namespace ermine {

class Registry;

/// ermine from C++, without YAML or files. A spec is a Value with the keys of a YAML spec. Thread-safe.
class ERMINE_API Session {
 public:
  explicit Session(const std::vector<std::string>& plugin_folders = {});
  ~Session();

  /// Runs one setting, whose `design` gives the data.
  [[nodiscard]] Results run(Value spec) const;
  /// Runs one setting on rows in memory; the spec has no `design`. If the loss or the metric needs two classes,
  /// the labels must be -1 and +1.
  [[nodiscard]] Results run(Value spec, Dataset data) const;
  /// As `ermine run` does, with sweeps, figures and files. `spec` may also be the path of a YAML file.
  [[nodiscard]] Results study(const Value& spec, const std::vector<std::string>& overrides,
                              const std::string& out, bool overwrite) const;

  /// Whether this spec's loss or metric needs two classes.
  [[nodiscard]] bool needs_two_classes(Value spec) const;

 private:
  std::unique_ptr<Registry> plugins_;
};

}  // namespace ermine
