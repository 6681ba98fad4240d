#include "distributed/binding.h"

#include <sched.h>

#include <latch>
#include <thread>

#include "base/process/affinity.h"
#include "base/process/machine.h"
#include "tests/support/program.h"

namespace tic {
namespace {

// The placements are in Open MPI 5.0.7's words. The cores here have two hardware threads.
TEST(Binding, OfOpenMpi5IsTheDefaultUnlessAnOptionChoseIt) {
  struct Case {
    std::string options;
    JobPlacement placement;
    int hardware_threads;
    bool is_default;
  };
  const Case cases[] = {
      {"", {"CORE:IF-SUPPORTED", "BYCORE:NOOVERSUBSCRIBE"}, 2, true},
      {"--map-by node", {"CORE:IF-SUPPORTED", "BYNODE:NOOVERSUBSCRIBE"}, 2, true},
      {"--map-by socket", {"PACKAGE:IF-SUPPORTED", "BYPACKAGE:NOOVERSUBSCRIBE"}, 32, true},
      {"--use-hwthread-cpus", {"HWTHREAD:IF-SUPPORTED", "BYHWTHREAD:NOOVERSUBSCRIBE"}, 1, true},
      {"--bind-to none", {"NONE", "BYSLOT:NOOVERSUBSCRIBE"}, 64, false},
      {"--bind-to core", {"CORE", "BYCORE:NOOVERSUBSCRIBE"}, 2, false},
      {"--cpu-set 1", {"CORE:IF-SUPPORTED", "PE-LIST:NOOVERSUBSCRIBE"}, 2, false},
      {"--rankfile ranks", {"CORE:IF-SUPPORTED", "BYUSER:NOOVERSUBSCRIBE"}, 2, false},
      {"--map-by slot:PE=2", {"CORE:IF-SUPPORTED", "BYSLOT:NOOVERSUBSCRIBE"}, 4, false},
      {"--map-by slot:PE=2:HWTCPUS",
       {"HWTHREAD:IF-SUPPORTED", "BYSLOT:NOOVERSUBSCRIBE"},
       2,
       false}};
  for (const auto& [options, placement, hardware_threads, is_default] : cases) {
    EXPECT_EQ(is_default_binding(placement, hardware_threads, /*threads_per_core=*/2), is_default)
        << "mpirun " << options;
  }
}

class BoundWorker : public ProgramTest {
 protected:
  // As Open MPI 5 starts it, on one core.
  Outcome run_with(const Words& placement) const {
    fs::remove_all(folder / "run");
    const Words launcher = {
        "PRTE_LAUNCHED=1", "OMPI_COMM_WORLD_SIZE=1", "OMPI_COMM_WORLD_RANK=0",
        "OMP_NUM_THREADS=", std::string("LD_LIBRARY_PATH=") + TIC_PMIX_DOUBLE_FOLDER};
    const Words bound = {"taskset", "--cpu-list", std::to_string(sched_getcpu()), program_path()};
    Outcome outcome =
        run(launcher + placement + bound + lenet(0) + Words{"--num_threads="}, "/usr/bin/env");
    EXPECT_EQ(outcome.status, 0) << outcome.log;
    return outcome;
  }

  int threads() const {
    const std::string flags = read_file(folder / "run/flags.txt");
    const std::string_view flag = "--num_threads=";
    return std::stoi(flags.substr(flags.find(flag) + flag.size()));
  }
};

TEST_F(BoundWorker, TakesAllCoresUnlessTheUserChoseTheBinding) {
  run_with({"TIC_BIND_TO=CORE:IF-SUPPORTED", "TIC_MAP_BY=BYCORE:NOOVERSUBSCRIBE"});
  EXPECT_GE(threads(), available_cores());
  run_with({"TIC_BIND_TO=CORE", "TIC_MAP_BY=BYCORE:NOOVERSUBSCRIBE"});
  EXPECT_EQ(threads(), 1);
}

TEST_F(BoundWorker, StaysAndSaysSoIfTheLauncherDoesNotAnswer) {
  EXPECT_THAT(run_with({}).log, has_all("stays on 1 core", "--bind-to none"));
  EXPECT_EQ(threads(), 1);
}

// MPI's threads have started by the time that the binding is known.
TEST(Binding, IsUndoneForThreadsThatRunAlready) {
  const int cores = Affinity::of_this_thread().count();
  std::latch is_bound(1);
  std::latch is_unbound(1);
  const std::jthread other([&] {
    Affinity one;
    CPU_SET_S(sched_getcpu(), sizeof(one.mask), one.mask.data());
    EXPECT_EQ(sched_setaffinity(0, sizeof(one.mask), one.mask.data()), 0);
    is_bound.count_down();
    is_unbound.wait();
    EXPECT_GE(Affinity::of_this_thread().count(), cores);
  });
  is_bound.wait();
  unbind_all_threads();
  is_unbound.count_down();
}

}  // namespace
}  // namespace tic
