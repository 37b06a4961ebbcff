#include <filesystem>
#include <fstream>
#include <sstream>

#include <sys/resource.h>

#include <ermine/base/limits.hpp>

namespace ermine {
namespace {

namespace fs = std::filesystem;

/// A mounted tree of control groups.
struct Hierarchy {
  fs::path top_group;  ///< the group that its folder shows: in a container, not the root
  fs::path folder;
  bool is_v2 = false;
  std::string options;  ///< in v1, these name its controllers
};

/// A line of mountinfo is "ID PARENT DEVICE ROOT FOLDER ... - TYPE SOURCE OPTIONS".
std::vector<Hierarchy> mounted_hierarchies(const fs::path& process) {
  std::vector<Hierarchy> hierarchies;
  std::ifstream mounts(process / "mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream words(line);
    Hierarchy mount;
    std::string word;
    std::string type;
    words >> word >> word >> word >> mount.top_group >> mount.folder;
    while (words && word != "-") words >> word;
    words >> type >> word >> mount.options;
    mount.is_v2 = type == "cgroup2";
    if (mount.is_v2 || type == "cgroup") hierarchies.push_back(mount);
  }
  return hierarchies;
}

/// The next number of a file. Where there is no limit, the file is absent, or says "max" or -1.
double next_limit(std::istream&& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : infinity;
}

void tighten(GroupLimits& limits, const fs::path& group) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"})
    limits.bytes = std::min(limits.bytes, next_limit(std::ifstream(group / name)));
  double quota = 0;
  double period = 0;
  const bool has_v2_quota = static_cast<bool>(std::ifstream(group / "cpu.max") >> quota >> period);
  if (!has_v2_quota) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, quota / period);
}

/// A line such as "VmSize: 1234 kB" of the process's status, in bytes.
double mapped_bytes(const std::string& label) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status && word != label) status >> word;
  double kilobytes = 0;
  status >> kilobytes;
  constexpr int bytes_per_kilobyte = 1024;
  return bytes_per_kilobyte * kilobytes;
}

}  // namespace

GroupLimits group_limits(const std::string& process) {
  GroupLimits limits;
  const std::vector<Hierarchy> hierarchies = mounted_hierarchies(process);
  // Each line is "NUMBER:CONTROLLERS:GROUP". In v2 it names no controllers.
  std::ifstream memberships(fs::path(process) / "cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(memberships, number, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, group)) {
    for (const Hierarchy& hierarchy : hierarchies) {
      const bool has_controllers = (hierarchy.options + ",").find("," + controllers + ",") != std::string::npos;
      if (!(controllers.empty() ? hierarchy.is_v2 : has_controllers)) continue;
      const fs::path below_top = fs::path(group).lexically_relative(hierarchy.top_group);
      if (below_top.empty() || *below_top.begin() == "..") continue;  // this mount shows other groups
      fs::path folder = hierarchy.folder;
      tighten(limits, folder);
      for (const fs::path& part : below_top) tighten(limits, folder /= part);
    }
  }
  return limits;
}

double free_address_space() {
  double bytes = infinity;
  for (const auto& [resource, label] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped_bytes(label));
  }
  return std::max(bytes, 0.0);
}

}  // namespace ermine
