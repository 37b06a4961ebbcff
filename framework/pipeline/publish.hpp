#pragma once

#include <ermine/output/output_folder.hpp>
#include <ermine/output/results.hpp>

namespace ermine {

/// Writes a run's files: the spec that repeats it, its tables, and its summary.
void publish(const Value& spec, Results& results, OutputFolder& folder);

}  // namespace ermine
