#pragma once

#include <ermine/model/design.hpp>

namespace ermine {

/// The key `beta` of a design: the true coefficients.
class ERMINE_API BetaChoice {
 public:
  explicit BetaChoice(Params& design);

  /// Its expected length; `undefined` if that needs a `d`, and `d` is 0.
  [[nodiscard]] double length(Index d) const;
  [[nodiscard]] std::vector<double> draw(Index d, const DrawRequest& request) const;

 private:
  std::optional<double> norm_;
  std::optional<double> probability_;
  bool redraw_;
};

}  // namespace ermine
