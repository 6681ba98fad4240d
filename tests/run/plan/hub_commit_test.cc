// Whole jobs that start from a hub on loopback.

#include <csignal>

#include "tests/io/downloads/made_hub.h"
#include "tests/models/pretrained/made_weights.h"
#include "tests/support/running_program.h"

namespace tic {
namespace {

class FromTheHub : public ProgramTest, protected MadeHub {
 protected:
  FromTheHub() {
    const Json record = recorded_import("transformers_mobilenet_v1_025");
    files["model.safetensors"] = safetensors_of(golden_state_dict(record));
    for (const auto& file : record["files"].items()) files[file.key()] = file.value().dump();
    push(made_commit('1'), files);
  }

  static Words training(int steps) {
    return {"--checkpoint_path=hf://acme/net",
            "--dataset_dir=" + test_data("formats/flowers").string(),
            "--train_dir=run",
            "--clone_on_cpu",
            "--batch_size=4",
            fmt::format("--max_number_of_steps={}", steps)};
  }

  std::map<std::string, std::string> files;
};

TEST_F(FromTheHub, ARunRecordsItsCommitAndKeepsThatWhenResumed) {
  succeed(training(1));
  push(made_commit('2'), files);
  const size_t requests = server.requests().size();
  succeed(training(2));
  EXPECT_EQ(server.requests().size(), requests);
  succeed({"--flagfile=run/flags.txt", "--train_dir=again"});
  for (const char* file : {"run/flags.txt", "again/flags.txt"}) {
    EXPECT_THAT(read_file(folder / file),
                testing::HasSubstr("\n--checkpoint_path=hf://acme/net@" + made_commit('1')));
  }
}

TEST_F(FromTheHub, WaitingForTheRateLimitIsNoStallAndEndsOnASignal) {
  const Mishap limited{.status = 429, .headers = "RateLimit: \"resolvers\";r=0;t=1\r\n"};
  // The fifth request is for the weights, after the commit and the three configurations.
  server.plan({{}, {}, {}, {}, limited, {.status = 429, .headers = "Retry-After: 600\r\n"}});
  RunningProgram job(Words{program_path(), "--stall_timeout_secs=1"} + training(1), folder.path());
  job.wait_for_log("Trying again in 601 s");
  job.send(SIGINT);
  EXPECT_EQ(job.wait().status, 128 + SIGINT);
}

}  // namespace
}  // namespace tic
