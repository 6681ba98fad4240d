// Whole runs in bf16 on the CPU, which works on any processor.

#include "backends/cpu/cpu_device.h"
#include "tests/support/program.h"

namespace tic {
namespace {

class CpuPrecision : public ProgramTest {
 protected:
  static Words in(const std::string& precision, int steps, const std::string& train_dir = "run") {
    return mobilenet(steps) + Words{"--precision=" + precision, "--train_dir=" + train_dir};
  }
};

TEST_F(CpuPrecision, IsTheProcessorsFastestUnlessItIsGiven) {
  EXPECT_THAT(succeed(in("auto", 0)).log,
              has_all(fmt::format("Precision: {}", name_of(fastest_cpu_precision()))));
  EXPECT_THAT(run(in("tf32", 0, "other")).log, has_all("tf32 is for GPUs"));
}

TEST_F(CpuPrecision, IsKeptByARunThatResumesExactly) {
  for (const std::string precision : {"bf16", "fp32"}) {
    succeed(in(precision, 4, precision));
    succeed(in(precision, 2, precision + "-stopped"));
    EXPECT_THAT(succeed(in("auto", 4, precision + "-stopped")).log,
                has_all("Precision: " + precision));
    EXPECT_TRUE(checkpoint_bytes(precision + "-stopped") == checkpoint_bytes(precision));
  }
  EXPECT_FALSE(checkpoint_bytes("bf16") == checkpoint_bytes("fp32"));
  EXPECT_THAT(succeed(in("fp32", 5, "bf16")).log, has_all("Precision: fp32"));
}

TEST_F(CpuPrecision, IsFloat32ForARunOfTheFirstFormatVersion) {
  fs::copy(test_data("runs/first_version"), folder / "run");
  const Words resume = {"--train_dir=run", "--dataset_dir=" + test_data("formats/mnist").string(),
                        "--clone_on_cpu"};
  for (const char* length : {"--max_number_of_steps=4", "--max_number_of_steps=5"}) {
    EXPECT_THAT(succeed(resume + Words{length}).log, has_all("Precision: fp32"));
  }
}

}  // namespace
}  // namespace tic
