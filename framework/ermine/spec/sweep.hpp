#pragma once

#include <ermine/spec/spec.hpp>

namespace ermine {

inline constexpr Index most_cells = 100000;

/// The key `sweep`: a grid whose axes are single settings, or the settings under `paired`, which change
/// together. The last axis changes fastest.
class Sweep {
 public:
  /// Null for no sweep, which has one setting.
  explicit Sweep(Value given);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::vector<std::string> paths() const;
  /// The value of each path in this setting.
  [[nodiscard]] std::vector<Value> values(Index setting) const;
  [[nodiscard]] Spec apply(Spec spec, Index setting) const;

  /// For the saved spec: takes over this setting's file paths from where they were made absolute.
  void adopt_paths(Index setting, const Spec& resolved);
  [[nodiscard]] const Value& saved() const { return given_; }

 private:
  struct Swept {
    std::string path;
    std::vector<Value> values;
    bool paired;
    Index stride = 1;

    [[nodiscard]] Index place(Index setting) const { return setting / stride % std::ssize(values); }
  };

  Value given_;
  std::vector<Swept> swept_;
  Index size_ = 1;
};

}  // namespace ermine
