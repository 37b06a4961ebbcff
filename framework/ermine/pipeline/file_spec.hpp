#pragma once

#include <ermine/pipeline/study.hpp>

namespace ermine {

/// The start of a spec for a data file, with these steps and a ridge penalty.
Spec spec_for_file(const std::string& path, const std::string& steps);

/// If the spec names no loss, sets the one that suits its target: logistic for two values, and else square.
/// It reads the data to see.
RunOptions choose_loss(Spec& spec, const PluginSource& plugins);

}  // namespace ermine
