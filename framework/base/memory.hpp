#pragma once

#include <string>

#include <ermine/base/api.hpp>

namespace ermine {

/// Throws InputError, with the estimate, if this many doubles cannot fit in the machine's memory.
ERMINE_API void require_memory(double doubles, const std::string& where, const std::string& job);

/// Asks for huge pages under a large block that is not yet touched: it then fills several times faster.
ERMINE_API void prefer_huge_pages(void* start, std::size_t bytes);

/// Makes room for so many more bytes, in huge pages if they are many.
ERMINE_API void reserve_more(std::string& bytes, std::size_t count);

/// Hands freed memory back to the system, so that a table that is gone does not add to a run's peak.
ERMINE_API void release_freed_memory();

}  // namespace ermine
