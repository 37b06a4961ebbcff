#pragma once

#include <ermine/theory/limit.hpp>

namespace ermine {

/// The limiting laws over all rows. Each one's `accuracy` includes its change from a grid half as fine.
struct LimitLaws {
  TabulatedLaw influence;  ///< empty where the published equations give a negative variance
  TabulatedLaw dfbeta;
  TabulatedLaw cook;  ///< for a quadratic loss
  double harmful_share = undefined;
  double cook_mean = undefined;
};

LimitLaws limit_laws(const Limit& limit);

}  // namespace ermine
