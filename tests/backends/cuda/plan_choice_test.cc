#include <set>

#include "backends/selftest/interpreter.h"
#include "graph/ops/lowered.h"
#include "tests/backends/cuda/on_double.h"
#include "tests/support/tensors.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using testing::ElementsAre;

class PlanChoice : public testing::Test {
 protected:
  PlanChoice() { setenv("XDG_CACHE_HOME", cache.path().c_str(), /*replace=*/1); }

  // As a fresh start of the program. Returns the plans that ran in the first convolution.
  std::set<std::string> start(const std::string& settings, GpuOptions options = {}) {
    gpu.reset();
    start_double(settings);
    options.precision = Precision::kTf32;
    options.log_engine = [this](const std::string& line) { logged = line; };
    gpu = open_gpu(0, options);
    return convolve();
  }

  std::set<std::string> convolve() const {
    cuda_double::take_journal(0);
    run_op(*gpu, PackedConv{{.size = {3, 3}}},
           {random_floats({2, 8, 8, 16}, 1), random_floats({16, 3, 3, 16}, 2)});
    std::set<std::string> plans;
    for (const cuda_double::Entry& entry : cuda_double::take_journal(0)) {
      if (entry.what.starts_with("convolution")) plans.insert(entry.what);
    }
    return plans;
  }

  std::string engine() const {
    const size_t start = logged.find("forward:");
    return logged.substr(start, logged.find(',', start) - start);
  }

  static fs::path cache_file() { return *fs::directory_iterator(cache_folder() / "plans"); }

  std::string logged;
  TempFolder cache;
  std::unique_ptr<Device> gpu;
};

TEST_F(PlanChoice, TakesTheFastestOfEightAndTimesThemOnce) {
  EXPECT_EQ(start("fastest_plan=2").size(), 8);
  EXPECT_THAT(convolve(), ElementsAre("convolution by plan 2"));
  const std::string choice = read_file(cache_file());

  EXPECT_EQ(start("fastest_plan=0").size(), 1);
  EXPECT_EQ(read_file(cache_file()), choice);
  fs::remove(cache_file());
  start("fastest_plan=0");
  EXPECT_NE(read_file(cache_file()), choice);
}

TEST_F(PlanChoice, IsNotSwayedByTheCostOfALaunch) {
  start("fastest_plan=5,slow_to_launch_plan=5");
  EXPECT_THAT(convolve(), ElementsAre("convolution by plan 5"));
  EXPECT_THAT(logged, testing::HasSubstr("the fastest of 8, at 0.02 ms"));

  // With no graphs, each step would pay that cost too.
  start("fastest_plan=5,slow_to_launch_plan=5", {.graphs = false});
  EXPECT_THAT(convolve(), ElementsAre("convolution by plan 0"));
}

TEST_F(PlanChoice, TimesALongConvolutionByOneRun) {
  start("fastest_plan=6,convolution_micros=5000");
  EXPECT_THAT(convolve(), ElementsAre("convolution by plan 6"));
  EXPECT_THAT(logged, testing::HasSubstr("at 5 ms"));
}

TEST_F(PlanChoice, PassesOverCandidatesThatDoNotRun) {
  start("refused_runs=2,fastest_plan=0");
  EXPECT_THAT(convolve(), ElementsAre("convolution by plan 2"));
}

TEST_F(PlanChoice, NeverTakesAnEngineThatIsRuledOutEvenFromTheCache) {
  start("");
  const std::string first = engine();
  start("", {.excluded_engines = {first}});
  EXPECT_NE(engine(), first);
  start("");
  EXPECT_EQ(engine(), first);
  EXPECT_THAT(logged, testing::HasSubstr("the fastest in an earlier run"));
}

TEST_F(PlanChoice, PassesOverAWrongEngineThatIsFastestOrCached) {
  start("");
  const std::string first = engine();
  start("careless_engine=" + first);
  EXPECT_NE(engine(), first);
  fs::remove(cache_file());
  start("careless_engine=" + first);
  EXPECT_NE(engine(), first);
}

TEST_F(PlanChoice, IsMadeAgainForAnotherGpu) {
  start("card=H100");
  EXPECT_EQ(start("card=A100").size(), 8);
}

TEST_F(PlanChoice, IsNeitherTimedNorCachedIfDeterministic) {
  EXPECT_THAT(start("fastest_plan=2", {.deterministic = true}),
              ElementsAre("convolution by plan 0"));
  EXPECT_FALSE(fs::exists(cache_folder() / "plans"));
}

TEST_F(PlanChoice, OutlivesADamagedOrUnwritableCache) {
  start("");
  const std::string line = read_file(cache_file());
  const std::string name = line.substr(0, line.find('='));
  for (const std::string& damaged :
       {name, name + "= -1\n", name + "= 99999\n", std::string("\0\xff=\n", 4)}) {
    write_file(cache_file(), damaged);
    EXPECT_EQ(start("").size(), 8);
  }
  write_file(cache_file(), line.substr(0, line.size() - 1) + " \r\n\r\n");
  EXPECT_EQ(start("").size(), 1);

  setenv("XDG_CACHE_HOME", cache.write("a_file", "").c_str(), /*replace=*/1);
  EXPECT_EQ(start("").size(), 8);
}

}  // namespace
}  // namespace tic
