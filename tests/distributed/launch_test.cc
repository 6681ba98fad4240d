#include "distributed/launch.h"

#include <cstdlib>
#include <map>

#include "tests/support/program.h"

namespace tic {
namespace {

using testing::FieldsAre;

Launch launch_with(const std::map<std::string, std::string>& environment) {
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  const Launch launch = find_launch();
  for (const auto& [name, value] : environment) unsetenv(name.c_str());
  return launch;
}

TEST(Launch, IsReadFromEachLaunchersVariables) {
  EXPECT_THAT(launch_with({}), FieldsAre(1, 0, ""));
  EXPECT_THAT(launch_with({{"OMPI_COMM_WORLD_SIZE", "4"}, {"OMPI_COMM_WORLD_RANK", "3"}}),
              FieldsAre(4, 3, "mpirun"));
  EXPECT_THAT(launch_with({{"SLURM_STEP_NUM_TASKS", "8"}, {"SLURM_PROCID", "5"}}),
              FieldsAre(8, 5, "srun"));
  EXPECT_THAT(launch_with({{"PMI_SIZE", "2"}, {"PMI_RANK", "1"}}), FieldsAre(2, 1, "the launcher"));
}

TEST(Launch, ABatchScriptOfSlurmsIsOneWorker) {
  EXPECT_EQ(launch_with({{"SLURM_NTASKS", "8"}, {"SLURM_PROCID", "0"}}).workers, 1);
}

TEST(Launch, MpirunWinsOverTheSrunThatStartedItsDaemons) {
  EXPECT_THAT(launch_with({{"SLURM_STEP_NUM_TASKS", "2"},
                           {"SLURM_PROCID", "1"},
                           {"OMPI_COMM_WORLD_SIZE", "16"},
                           {"OMPI_COMM_WORLD_RANK", "9"}}),
              FieldsAre(16, 9, "mpirun"));
}

TEST(Launch, AShellOfSrunsIsOneWorker) {
  std::map<std::string, std::string> shell = {
      {"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_PROCID", "0"}, {"SLURM_PTY_PORT", "43041"}};
  EXPECT_THAT(launch_with(shell), FieldsAre(1, 0, ""));
  shell.insert({{"PMI_SIZE", "4"}, {"PMI_RANK", "0"}});
  EXPECT_THAT(launch_with(shell), FieldsAre(4, 0, "the launcher"));
  shell.insert({"PMI_JOBID", "12.0"});
  EXPECT_THAT(launch_with(shell), FieldsAre(1, 0, ""));
  shell.insert({{"OMPI_COMM_WORLD_SIZE", "2"}, {"OMPI_COMM_WORLD_RANK", "0"}});
  EXPECT_THAT(launch_with(shell), FieldsAre(2, 0, "mpirun"));
}

// Arranges sessions and process groups as Slurm 22.05 does.
class SlurmTask : public ProgramTest {
 protected:
  // The script leads a session, has the variables of task 0 of 4, and runs `predict` as "$@".
  bool starts_workers(const std::string& script) const {
    const Outcome outcome =
        run({"SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=0", "SLURM_PTY_PORT=43041", "setsid", "--wait",
             "bash", "-c", script, "bash", program_path(), "predict"},
            "/usr/bin/env");
    EXPECT_EQ(outcome.status, 2) << outcome.log;
    return outcome.log.find("srun started 4 workers") != std::string::npos;
  }

  bool starts_workers_under(const std::string& title) const {
    return starts_workers(fmt::format(
        R"sh(exec -a '{}' bash -c '(SLURM_TASK_PID=$BASHPID exec "$@"); exit $?' bash "$@")sh",
        title));
  }
};

TEST_F(SlurmTask, WithATerminalIsAWorkerUnlessItIsAPrompt) {
  EXPECT_TRUE(starts_workers(R"(SLURM_TASK_PID=$$ exec "$@")"));
  EXPECT_TRUE(starts_workers(R"(SLURM_TASK_PID=$$ "$@"; exit $?)"));
  EXPECT_FALSE(starts_workers(R"(set -m; SLURM_TASK_PID=$$ "$@"; exit $?)"));
}

TEST_F(SlurmTask, ThatAShellHasStartedIsAWorkerUnlessItIsABatchScript) {
  EXPECT_TRUE(starts_workers_under("slurmstepd: [12.1]"));
  EXPECT_FALSE(starts_workers_under("slurmstepd: [13.batch]"));
}

class Launched : public ProgramTest {
 protected:
  Outcome as_first_of(int workers, const fs::path& program, const Words& words) const {
    return run(
        Words{fmt::format("SLURM_STEP_NUM_TASKS={}", workers), "SLURM_PROCID=0", program} + words,
        "/usr/bin/env");
  }
};

TEST_F(Launched, ABuildWithoutMpiRefusesToBeSeveralJobs) {
  const Outcome outcome = as_first_of(3, TIC_PROGRAM_WITHOUT_MPI, lenet(1));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("srun started 3 workers", "no MPI", "3 separate jobs"));
  EXPECT_FALSE(fs::exists(folder / "run"));
}

TEST_F(Launched, OneWorkerNeedsNoMpi) {
  EXPECT_THAT(as_first_of(1, TIC_PROGRAM_WITHOUT_MPI, lenet(1)).log, has_all("Finished training"));
}

TEST_F(Launched, CommandsThatShareNoWorkRefuseSeveralWorkers) {
  for (const char* command : {"predict", "benchmark"}) {
    const Outcome outcome = as_first_of(2, program_path(), {command});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.log, has_all("only train and eval", command));
  }
}

}  // namespace
}  // namespace tic
