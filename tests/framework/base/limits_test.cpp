#include <filesystem>
#include <fstream>

#include <doctest/doctest.h>
#include <unistd.h>

#include <ermine/base/limits.hpp>

namespace ermine {
namespace {

/// A made-up /proc/self, with its trees of control groups beside it.
class MadeUpSystem {
 public:
  ~MadeUpSystem() { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& line) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::app) << line << '\n';
  }
  void mount(const std::string& top_group, const std::string& folder, const std::string& description) const {
    write("mountinfo",
          "36 27 0:32 " + top_group + " " + (root_ / folder).string() + " rw shared:9 - " + description);
  }
  [[nodiscard]] GroupLimits limits() const { return group_limits(root_); }

 private:
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / ("ermine_groups_" + std::to_string(getpid()));
};

}  // namespace

TEST_CASE("limits: a nested v2 group has the tightest of its own and its parents'") {
  const MadeUpSystem system;
  system.mount("/", "v2", "cgroup2 cgroup2 rw");
  system.write("cgroup", "0::/jobs/job7/step0");
  system.write("v2/jobs/job7/step0/memory.max", "max");
  system.write("v2/jobs/job7/step0/cpu.max", "max 100000");
  CHECK(system.limits().bytes == infinity);
  CHECK(system.limits().cores == infinity);

  system.write("v2/jobs/memory.max", "9000");
  system.write("v2/jobs/job7/memory.max", "5000");
  system.write("v2/jobs/job8/memory.max", "10");
  system.write("v2/jobs/cpu.max", "150000 100000");
  CHECK(system.limits().bytes == 5000);
  CHECK(system.limits().cores == 1.5);
}

TEST_CASE("limits: each v1 controller has its own group, and a container sees only its own") {
  const MadeUpSystem system;
  system.mount("/", "memory", "cgroup cgroup rw,memory");
  system.mount("/container", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  system.write("cgroup", "4:memory:/job\n2:cpu,cpuacct:/container/inner\n1:name=systemd:/other");
  system.write("memory/memory.limit_in_bytes", "9223372036854771712");
  system.write("memory/job/memory.limit_in_bytes", "7000");
  system.write("memory/other/memory.limit_in_bytes", "10");
  system.write("cpu/cpu.cfs_quota_us", "200000");
  system.write("cpu/cpu.cfs_period_us", "50000");
  system.write("cpu/inner/cpu.cfs_quota_us", "-1");
  system.write("cpu/inner/cpu.cfs_period_us", "100000");
  CHECK(system.limits().bytes == 7000);
  CHECK(system.limits().cores == 4);
}

TEST_CASE("limits: a system without control groups has none") {
  CHECK(MadeUpSystem().limits().bytes == infinity);
}

}  // namespace ermine
