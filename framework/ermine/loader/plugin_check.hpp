#pragma once

#include <ermine/loader/registry.hpp>

namespace ermine {

/// What a plugin's check found.
class Verdict {
 public:
  /// Records a property. Of its failures, the first is kept: `where` says at what input, and what was found
  /// there.
  void expect(const std::string& property, bool holds, const std::function<std::string()>& where);
  /// Calls a method on a buffer full of NaN, and expects every entry to be written with a finite number.
  std::vector<double> filled(const std::string& method, std::size_t size, const std::function<void(Out)>& call,
                             const std::function<std::string(std::size_t)>& input);

  /// Each property, with "" if it holds.
  std::vector<std::pair<std::string, std::string>> properties;
};

/// Tests a plugin, built with these parameters, against its own other methods and its declared traits.
Verdict check_plugin(const LoadedPlugin& plugin, Value parameters, const PluginSource& others);

enum class Scrutiny {
  thorough,    ///< everything, for the plugin's author
  before_use,  ///< only what would make results wrong, and with room for a prox that is found by iteration
};

inline constexpr Index usual_check_size = 10;

void check_loss(const Loss& loss, Verdict& verdict, Scrutiny scrutiny = Scrutiny::thorough);
/// On `size` coefficients.
void check_penalty(const Penalty& penalty, Verdict& verdict, Scrutiny scrutiny = Scrutiny::thorough,
                   Index size = usual_check_size);

inline bool nearly(double found, double wanted, double tolerance) {
  return std::abs(found - wanted) <= tolerance * (1 + std::abs(wanted));
}

}  // namespace ermine
