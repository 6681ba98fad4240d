#include <set>

#include "ops/convolution.h"
#include "selftest/interpreter.h"
#include "tests/cuda/on_double.h"
#include "tests/support/tensors.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using testing::ElementsAre;

class PlanChoice : public testing::Test {
 protected:
  PlanChoice() { setenv("XDG_CACHE_HOME", cache.path().c_str(), /*replace=*/1); }

  // As a fresh start of the program. Returns the plans that ran in the first convolution.
  std::set<std::string> start(const std::string& settings, bool deterministic = false) {
    gpu.reset();
    start_double(settings);
    gpu = open_gpu(0, {.precision = Precision::kTf32, .deterministic = deterministic});
    return convolve();
  }

  std::set<std::string> convolve() const {
    cuda_double::take_journal(0);
    run_op(*gpu, Conv{{.size = {3, 3}}},
           {random_floats({2, 8, 8, 16}, 1), random_floats({3, 3, 16, 16}, 2)});
    std::set<std::string> plans;
    for (const cuda_double::Entry& entry : cuda_double::take_journal(0)) {
      if (entry.what.starts_with("convolution")) plans.insert(entry.what);
    }
    return plans;
  }

  static fs::path cache_file() { return *fs::directory_iterator(cache_folder() / "plans"); }

  TempFolder cache;
  std::unique_ptr<Device> gpu;
};

TEST_F(PlanChoice, TakesTheFastestOfThreeAndTimesThemOnce) {
  EXPECT_EQ(start("fastest_plan=2").size(), 3);
  EXPECT_THAT(convolve(), ElementsAre("convolution by plan 2"));
  const std::string choice = read_file(cache_file());

  EXPECT_EQ(start("fastest_plan=0").size(), 1);
  EXPECT_EQ(read_file(cache_file()), choice);
  fs::remove(cache_file());
  start("fastest_plan=0");
  EXPECT_NE(read_file(cache_file()), choice);
}

TEST_F(PlanChoice, IsMadeAgainForAnotherCard) {
  start("card=H100");
  EXPECT_EQ(start("card=A100").size(), 3);
}

TEST_F(PlanChoice, IsNeitherTimedNorCachedIfDeterministic) {
  EXPECT_THAT(start("fastest_plan=2", /*deterministic=*/true),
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
    EXPECT_EQ(start("").size(), 3);
  }
  write_file(cache_file(), "\xEF\xBB\xBF" + line.substr(0, line.size() - 1) + " \r\n\r\n");
  EXPECT_EQ(start("").size(), 1);

  setenv("XDG_CACHE_HOME", cache.write("a_file", "").c_str(), /*replace=*/1);
  EXPECT_EQ(start("").size(), 3);
}

}  // namespace
}  // namespace tic
