#pragma once

#include <string>

#include <ermine/base/api.hpp>

namespace ermine {

/// Throws InputError, with the estimate, if this many doubles cannot fit in the machine's memory.
ERMINE_API void require_memory(double doubles, const std::string& where, const std::string& job);

/// Hands freed memory back to the system, so that a table that is gone does not add to a run's peak.
ERMINE_API void release_freed_memory();

}  // namespace ermine
