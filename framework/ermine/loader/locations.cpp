#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <thread>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include <ermine/base/error.hpp>
#include <ermine/base/limits.hpp>
#include <ermine/base/text.hpp>
#include <ermine/base/threads.hpp>
#include <ermine/loader/locations.hpp>

namespace ermine {
namespace {

int ranks_in(const char* variable) {
  const char* text = std::getenv(variable);
  return static_cast<int>(parse_number(text != nullptr ? text : "").value_or(1));
}

}  // namespace

std::filesystem::path own_folder() { return boost::dll::symbol_location(closest).parent_path() / "ermine"; }

std::vector<std::filesystem::path> own_binaries() {
  const std::filesystem::path engine = boost::dll::this_line_location();
  // For the program itself, that is only the name by which it was called.
  return {boost::dll::symbol_location(closest),
          engine.extension() == ".so" ? engine : boost::dll::program_location()};
}

std::unique_ptr<Team> join_team() {
  if (ranks_in("OMPI_COMM_WORLD_SIZE") < 2) return nullptr;
  const std::filesystem::path file = own_folder() / "mpi_team.so";
  if (!std::filesystem::exists(file))
    throw InputError("", "this ermine was built without MPI",
                     "Rebuild it with Open MPI installed, or use --shard");
  const boost::dll::shared_library library(file, boost::dll::load_mode::rtld_now |
                                                     boost::dll::load_mode::rtld_global |
                                                     static_cast<boost::dll::load_mode::type>(RTLD_NODELETE));
  const double cores = std::min<double>(std::thread::hardware_concurrency(), std::ceil(group_limits().cores));
  const int share = static_cast<int>(cores) / ranks_in("OMPI_COMM_WORLD_LOCAL_SIZE");
  set_thread_limit(std::clamp(share, 1, thread_limit()));
  return std::unique_ptr<Team>(library.get<Team*()>("ermine_join_team")());
}

}  // namespace ermine
