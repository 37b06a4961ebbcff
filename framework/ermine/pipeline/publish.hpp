#pragma once

#include <ermine/output/output_folder.hpp>
#include <ermine/output/results.hpp>

namespace ermine {

/// Refuses, before any computing, a folder in which a file that every run writes would replace the user's.
void require_room_to_publish(const Value& spec, const OutputFolder& folder);

/// Writes a run's files: the spec that repeats it, its tables, figures and report, and its summary.
void publish(const std::string& title, const Value& spec, Results& results, OutputFolder& folder);

}  // namespace ermine
