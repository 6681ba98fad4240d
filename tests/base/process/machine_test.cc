#include "base/process/machine.h"

#include <gmock/gmock.h>
#include <sched.h>

#include <cstdlib>
#include <string>
#include <thread>

#include "base/process/cgroups.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using testing::Optional;

TEST(Machine, CountsOnlyTheCoresInTheAffinityMask) {
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(available_cores(), 1);
  }).join();
}

// In a process of its own, since the share lasts.
TEST(MachineDeathTest, AShareOfMemoryShrinksByWhatThisProcessTakes) {
  constexpr size_t kTaken = 32 << 20;
  const auto use_a_share = [] {
    const size_t whole = available_memory();
    share_memory_among(8);
    const size_t share = available_memory();
    const std::string taken(kTaken, 'x');
    const size_t used = share - available_memory();
    std::_Exit(
        share < whole / 4 && used > kTaken / 2 && used < 2 * kTaken && taken.back() == 'x' ? 0 : 1);
  };
  EXPECT_EXIT(use_a_share(), testing::ExitedWithCode(0), "");
}

// A made-up /proc and /sys.
class Cgroups : public testing::Test {
 protected:
  void join(const std::string& groups) { root.write("proc/self/cgroup", groups); }

  void mount(const std::string& top_and_folder, const std::string& type_and_options) {
    mounts += "30 23 0:26 " + top_and_folder + " rw shared:4 - " + type_and_options + "\n";
    root.write("proc/self/mountinfo", mounts);
  }

  void mount_v2() { mount("/ /sys/fs/cgroup", "cgroup2 cgroup2 rw,nsdelegate"); }

  void set(const std::string& file, const std::string& value) {
    root.write("sys/fs/cgroup/" + file, value + "\n");
  }

  void set_v1_quota(const std::string& folder, const std::string& microseconds) {
    set(folder + "/cpu.cfs_quota_us", microseconds);
    set(folder + "/cpu.cfs_period_us", "100000");
  }

  std::optional<double> cores() const { return cores_in_quota(root.path()); }
  std::optional<size_t> memory() const { return memory_left_in_cgroups(root.path()); }

  TempFolder root;
  std::string mounts = "23 1 8:1 / / rw,relatime - ext4 /dev/sda1 rw\n";
};

TEST_F(Cgroups, SetNoLimitIfAbsentUnlimitedOrGarbled) {
  EXPECT_FALSE(cores());
  EXPECT_FALSE(memory());
  join("0::/\n");
  mount_v2();
  for (const char* text : {"max 100000", "", "many", "100000 0"}) {
    set("cpu.max", text);
    EXPECT_FALSE(cores()) << text;
  }
  set("memory.max", "max");
  EXPECT_FALSE(memory());
}

TEST_F(Cgroups, OfAV2ContainerAreAtTheTop) {
  join("0::/\n");
  mount_v2();
  set("cpu.max", "250000 100000");
  EXPECT_THAT(cores(), Optional(2.5));
}

TEST_F(Cgroups, ThatAreNestedGiveTheTightestQuotaOnTheWayDown) {
  join("0::/pods/pod:1/job\n");
  mount_v2();
  set("pods/cpu.max", "800000 100000");
  set("pods/pod:1/cpu.max", "150000 50000");
  set("pods/pod:1/job/cpu.max", "max 100000");
  set("pods/other/cpu.max", "100000 100000");
  EXPECT_THAT(cores(), Optional(3));
  set("pods/pod:1/job/cpu.max", "50000 100000");
  EXPECT_THAT(cores(), Optional(0.5));
}

TEST_F(Cgroups, OfV1AreFoundByTheirController) {
  join("5:cpuset:/other\n4:cpu,cpuacct:/slurm/job\n0::/unused\n");
  mount("/ /sys/fs/cgroup/unified", "cgroup2 cgroup2 rw");
  mount("/ /sys/fs/cgroup/cpuset", "cgroup cgroup rw,cpuset");
  mount("/ /sys/fs/cgroup/cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct");
  set_v1_quota("cpuset", "100000");
  set_v1_quota("cpu,cpuacct", "-1");
  set_v1_quota("cpu,cpuacct/slurm/job", "-1");
  EXPECT_FALSE(cores());
  set_v1_quota("cpu,cpuacct/slurm", "400000");
  EXPECT_THAT(cores(), Optional(4));
}

TEST_F(Cgroups, OfAV1ContainerLieBelowItsOwnPartOfTheTree) {
  join("4:cpu:/docker/a\\x2db/inner\n");
  mount("/docker/a\\134x2db /sys/fs/cgroup/my\\040cpu", "cgroup cgroup rw,cpu");
  set_v1_quota("my cpu", "600000");
  EXPECT_THAT(cores(), Optional(6));
  set_v1_quota("my cpu/inner", "200000");
  EXPECT_THAT(cores(), Optional(2));
}

TEST_F(Cgroups, ThatDoNotMatchTheMountGiveItsTop) {
  mount("/sandbox /sys/fs/cgroup", "cgroup2 cgroup2 rw");
  set("cpu.max", "200000 100000");
  join("0::/host/job\n");
  EXPECT_THAT(cores(), Optional(2));
}

TEST_F(Cgroups, OfV2LeaveTheLeastMemoryThatAnyLevelDoes) {
  join("0::/pod/job\n");
  mount_v2();
  set("pod/memory.max", "9000");
  set("pod/memory.stat", "anon 7000\nfile 1500");
  set("pod/job/memory.max", "4000");
  set("pod/job/memory.stat", "anon 1000\nfile 1500");
  EXPECT_THAT(memory(), Optional(2000));
}

TEST_F(Cgroups, OfV1LimitMemoryToo) {
  join("3:memory:/job\n");
  mount("/ /sys/fs/cgroup/memory", "cgroup cgroup rw,memory");
  set("memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_FALSE(memory());
  set("memory/job/memory.limit_in_bytes", "4000");
  set("memory/job/memory.stat", "cache 2000\nrss 100\ntotal_rss 500");
  EXPECT_THAT(memory(), Optional(3500));
}

}  // namespace
}  // namespace tic
