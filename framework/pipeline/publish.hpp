#pragma once

#include <ermine/output/output_folder.hpp>
#include <ermine/output/results.hpp>

namespace ermine {

/// Writes a run's files: the spec that repeats it, its tables, figures and report, and its summary.
void publish(const std::string& title, const Value& spec, Results& results, OutputFolder& folder);

}  // namespace ermine
