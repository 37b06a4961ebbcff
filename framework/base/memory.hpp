#pragma once

#include <string>

#include <ermine/base/api.hpp>

namespace ermine {

/// Throws InputError, with the estimate, if this many doubles cannot fit in the machine's memory.
ERMINE_API void require_memory(double doubles, const std::string& where, const std::string& job);

}  // namespace ermine
