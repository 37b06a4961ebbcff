#pragma once

#include <filesystem>
#include <memory>

#include <ermine/base/team.hpp>

namespace ermine {

/// The folder lib/ermine beside the core library, wherever that was installed or moved.
std::filesystem::path own_folder();

/// The files that hold the core and the engine.
std::vector<std::filesystem::path> own_binaries();

/// Null unless Open MPI's mpirun started this process with others. It then shares this machine's cores among
/// them.
std::unique_ptr<Team> join_team();

}  // namespace ermine
