#pragma once

#include <ermine/base/value.hpp>

namespace ermine {

/// Raised when a stored file changes in a way that a reader must know about.
inline constexpr int format_version = 1;

const char* version();

/// Tells this build from any other: the hashes of the files that hold the core and the engine.
std::string build_hash();

/// The start of a summary: the format version, the build, the BLAS kernel and the thread count.
Value provenance();

/// A note if OpenBLAS has not recognised this processor and runs a kernel far below its means; else "".
std::string slow_kernel_note();

}  // namespace ermine
