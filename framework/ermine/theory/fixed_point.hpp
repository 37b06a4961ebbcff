#pragma once

#include <ermine/theory/measure.hpp>

namespace ermine {

/// The fixed point, solved on two quadrature rules. Whatever is computed from `fine` has an error well below
/// its difference from the same on `coarse`.
struct SolvedPoint {
  SliceRule rule;
  Measure coarse;
  Measure fine;
};

/// Solves
///     Vhat = E[ sigma^2 c / (1 + sigma^2 c V) ],     V = 1 / (alpha (lambda + Vhat)),
///     lambda m = E[ sigma f g2 ],                    s^2 = alpha V^2 E[ sigma^2 f^2 ]
/// by Newton steps in (m, log s, log V), with continuation in lambda where they fail. It keeps a reference to
/// `setting`. ComputeError, with the reason, if there is no solution or none is found.
SolvedPoint solve_fixed_point(const TheorySetting& setting);

}  // namespace ermine
