#include <csignal>

#include "base/folders.h"
#include "tests/backends/cuda/gpu_program.h"
#include "tests/distributed/mpirun.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::Not;

class LargeGpuWorkers : public GpuProgramTest {
 protected:
  LargeGpuWorkers() {
    make_folders(folder / "nccl");
    set_double(in_processes(""));
  }

  std::string in_processes(const std::string& settings) const {
    return fmt::format("nccl_folder={},{}", (folder / "nccl").string(), settings);
  }

  // Past the first collectives, which are awaited, and with steps that nobody reads.
  static Words run_of(int clones) {
    return lenet(9) + Words{"--clone_on_cpu=",      "--precision=fp32",
                            "--train_image_size=4", "--log_every_n_steps=4",
                            "--optimizer=momentum", fmt::format("--num_clones={}", clones)};
  }

  // By NCCL's rank, as nvidia-smi counts them.
  Words gpus_of_ranks() const {
    Words gpus;
    for (const std::string& name : list_folder(folder / "nccl").files) {
      if (name.find(".rank") != std::string::npos)
        gpus.push_back(read_file(folder / "nccl" / name));
    }
    return gpus;
  }

  void expect_as_one_worker(int clones) const {
    set_double("");
    succeed(run_of(clones) + Words{"--train_dir=alone"});
    NamedTensors shared = checkpoint();
    NamedTensors alone = checkpoint("alone");
    const auto is_count = [](const auto& entry) {
      return entry.second.type().dtype != DType::kFloat32;
    };
    std::erase_if(shared, is_count);
    std::erase_if(alone, is_count);
    expect_close(shared, alone, 1e-4);
  }
};

TEST_F(LargeGpuWorkers, TakeDifferentGpusAndRanksAndFollowOneWorker) {
  const Outcome outcome = Job(folder, 2, run_of(2)).wait();
  ASSERT_EQ(outcome.status, 0) << outcome.log;
  EXPECT_THAT(outcome.log, has_all("Workers:   2,", "linked by NCCL", "% communicating"));
  EXPECT_THAT(outcome.log, Not(has_all("warning")));
  EXPECT_THAT(gpus_of_ranks(), ElementsAre("0", "1", "2", "3"));
  expect_as_one_worker(4);
}

// As under Slurm, where each worker's own GPU is its number 0.
TEST_F(LargeGpuWorkers, TellGpusApartWhateverEachCanSee) {
  const auto seeing = [](const std::string& gpus) {
    return Worker{.words = run_of(1), .environment = {"CUDA_VISIBLE_DEVICES=" + gpus}};
  };
  const Outcome outcome = Job(folder, {seeing("2"), seeing("3"), seeing("3,2,0")}).wait();
  ASSERT_EQ(outcome.status, 0) << outcome.log;
  EXPECT_THAT(gpus_of_ranks(), ElementsAre("2", "3", "0"));
}

TEST_F(LargeGpuWorkers, RefuseToShareAGpu) {
  const Outcome outcome = Job(folder, 2, run_of(3)).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all(worker_here(1) + ": --num_clones=3 needs 3 GPUs for each worker",
                                   "have taken 3 of the 4"));
}

TEST_F(LargeGpuWorkers, RefuseToMixGpusWithTheCpu) {
  const Worker without{.words = run_of(1), .environment = {"TIC_DOUBLE=driver=old"}};
  const Outcome outcome = Job(folder, {{run_of(1)}, without}).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all(worker_here(1) + ": it has the CPU", "has GPUs in fp32"));
}

TEST_F(LargeGpuWorkers, SlowAllSumInHostMemoryIfOneGetsAWrongSum) {
  const Worker faulty{.words = run_of(2) + Words{"--stall_timeout_secs=10"},
                      .environment = {"TIC_DOUBLE=" + in_processes("p2p=corrupts")}};
  const Outcome outcome = Job(folder, {{faulty.words}, faulty}).wait();
  ASSERT_EQ(outcome.status, 0) << outcome.log;
  EXPECT_THAT(outcome.log, has_all("Summing gradients in host memory", "NCCL_P2P_DISABLE=1"));
  expect_as_one_worker(4);
}

TEST_F(LargeGpuWorkers, StopTogetherOnASignal) {
  Job job(folder, 2, run_of(1) + Words{"--max_number_of_steps="});
  job.wait_for_log("global step 12:");
  job.send_to(1, SIGINT);
  const Outcome outcome = job.wait();
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  const int64_t step = checkpoint().at("global_step").values<int64_t>()[0];
  EXPECT_THAT(outcome.log, has_all(fmt::format("Stopped after step {},", step)));
}

}  // namespace
}  // namespace tic
