#pragma once

#include <ermine/steps/run.hpp>
#include <ermine/theory/setting.hpp>

namespace ermine {

/// Refuses, at the step's place in the spec, a model or design that lies outside the theory.
void require_theory_applies(const Params& options, const Settings& settings);

/// The limit that corresponds to a run. For a regression file it is a Gaussian reference: Gaussian rows at the
/// file's n / d, with the noise of the least-squares residuals of all its rows, and the rest of the labels'
/// variance as signal.
TheorySetting theory_setting(const Run& run);

}  // namespace ermine
