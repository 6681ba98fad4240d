#include <regex>

#include "tests/backends/cuda/gpu_program.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::Not;

class LargeChoosing : public GpuProgramTest {
 protected:
  // One clone falls back with a single warning, and whoever asked for GPUs gets an error.
  void expect_no_gpu(const std::string& cause) {
    const std::string log = succeed(tiny(0)).log;
    EXPECT_THAT(log, has_all("warning: Running on the CPU", cause, "1 clone, on CPU"));
    EXPECT_EQ(log.find("warning"), log.rfind("warning"));
    fs::remove_all(folder / "run");
    for (const Words& flags : {tiny(1) + Words{"--clone_on_cpu=False"}, tiny(1, 2)}) {
      const Outcome outcome = run(flags);
      EXPECT_EQ(outcome.status, 1);
      EXPECT_THAT(outcome.log, has_all("error", cause, "--clone_on_cpu=True"));
      EXPECT_FALSE(fs::exists(folder / "run"));
    }
  }
};

TEST_F(LargeChoosing, EachFaultOfTheDriverHasItsOwnCause) {
  for (const auto& [driver, cause] : {std::pair{"none", "has no NVIDIA driver"},
                                      {"old", "too old: it runs CUDA 11.4"},
                                      {"mismatch", "of different versions"},
                                      {"stub", "the toolkit's stub"}}) {
    set_double(fmt::format("driver={}", driver));
    expect_no_gpu(cause);
  }
}

TEST_F(LargeChoosing, NoGpuIsToldFromAHiddenOne) {
  set_double("gpus=0");
  expect_no_gpu("finds no GPU");
  set_double("");
  setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
  expect_no_gpu("CUDA_VISIBLE_DEVICES=\"-1\" hides every GPU");
}

TEST_F(LargeChoosing, AGpuThatWasNotBuiltForGetsTheFlagToBuildWith) {
  set_double("gpus=1,card=RTX4090,not_built_for_after=0");
  expect_no_gpu("-DCMAKE_CUDA_ARCHITECTURES=89");
  set_double("gpus=1,card=GTX1080Ti,not_built_for_after=0");
  expect_no_gpu("CUDA 12.9, cuDNN 9.10");
}

TEST_F(LargeChoosing, AMissingLibraryIsNamed) {
  setenv("TIC_CUDA_PLUGIN", TIC_PLUGIN_THAT_LACKS_A_LIBRARY, 1);
  expect_no_gpu("libabsent.so: cannot open shared object file");
}

TEST_F(LargeChoosing, AnotherProgramsLibraryIsNoPlugin) {
  setenv("TIC_CUDA_PLUGIN", TIC_OTHER_LIBRARY, 1);
  expect_no_gpu("is from another build");
}

TEST_F(LargeChoosing, AProgramWithNoPluginSaysSo) {
  unsetenv("TIC_CUDA_PLUGIN");
  fs::copy(program_path(), folder / "alone");
  EXPECT_THAT(run(tiny(0), folder / "alone").log,
              has_all("built without CUDA", "scripts/build.sh"));
}

TEST_F(LargeChoosing, TheCpuIsUsedWithoutOpeningThePlugin) {
  setenv("TIC_CUDA_PLUGIN", TIC_PLUGIN_THAT_LACKS_A_LIBRARY, 1);
  EXPECT_THAT(succeed(tiny(0) + Words{"--clone_on_cpu"}).log, Not(HasSubstr("warning")));
}

TEST_F(LargeChoosing, MoreClonesThanGpusGivesBothCounts) {
  setenv("CUDA_VISIBLE_DEVICES", "3,1", 1);
  const Outcome outcome = run(tiny(1, 3));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log,
              has_all("needs 3 GPUs", "only 2 are visible", "\"3,1\"", "--num_clones=2"));
}

TEST_F(LargeChoosing, IdleGpusAreMentioned) {
  EXPECT_THAT(succeed(tiny(0)).log, has_all("3 GPUs will stay idle", "--num_clones=4"));
}

TEST_F(LargeChoosing, AnUnusableGpuIsPassedOverAndAHiddenOneIsNotTouched) {
  set_double("gpus=3,faulty_gpu=0,not_built_for_after=0");
  EXPECT_THAT(succeed(tiny(1, 2)).log,
              has_all("Leaving a GPU out", "on GPU 1 (double of H100), GPU 2"));
  setenv("CUDA_VISIBLE_DEVICES", "2", 1);
  EXPECT_THAT(succeed(tiny(0) + Words{"--train_dir=other"}).log, Not(HasSubstr("warning")));
}

TEST_F(LargeChoosing, ThePrecisionIsTheGpusBestOrTheOneAskedFor) {
  const auto with = [&](const std::string& settings, const Words& flags) {
    set_double(settings);
    fs::remove_all(folder / "run");
    return run(tiny(0) + flags);
  };
  EXPECT_THAT(with("card=A100", {"--precision=auto"}).log, HasSubstr("Precision: bf16"));
  EXPECT_THAT(with("card=A100", {"--precision=tf32"}).log, HasSubstr("Precision: tf32"));
  EXPECT_THAT(with("card=T4", {"--precision=auto"}).log, HasSubstr("Precision: fp32"));
  for (const auto& [settings, flag, cause] : {std::tuple{"card=T4", "--seed=0", "T4) has no tf32"},
                                              {"driver=none", "--seed=0", "no NVIDIA driver"},
                                              {"", "--clone_on_cpu", "the CPU computes in fp32"}}) {
    const Outcome refused = with(settings, {"--precision=tf32", flag});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.log, has_all("--precision=tf32", cause));
  }
  const Outcome on_an_old_gpu = with("card=T4", {"--precision=bf16"});
  EXPECT_EQ(on_an_old_gpu.status, 1);
  EXPECT_THAT(on_an_old_gpu.log, has_all("--precision=bf16", "T4) has no bf16"));
  EXPECT_THAT(with("driver=none", {"--precision=bf16"}).log,
              has_all("on the CPU", "Precision: bf16"));
  EXPECT_EQ(with("", {"--precision=fp16"}).status, 2);
}

TEST_F(LargeChoosing, TheBatchThatIsSaidToFitIsTheLargestThatDoes) {
  set_double("gpus=1,memory_mib=640");
  const auto with_batch = [&](int size) {
    return run(tiny(0) + Words{"--train_image_size=128", fmt::format("--batch_size={}", size)});
  };
  const Outcome refused = with_batch(500);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.log, has_all("--batch_size=500", "on GPU 0"));
  std::smatch found;
  ASSERT_TRUE(std::regex_search(refused.log, found, std::regex("fits is --batch_size=([0-9]+)")));
  const int largest = std::stoi(found[1]);
  EXPECT_EQ(with_batch(largest + 1).status, 1);
  EXPECT_EQ(with_batch(largest).status, 0);
}

}  // namespace
}  // namespace tic
