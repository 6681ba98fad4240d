#include "kernels/cpu/team.h"

#include <gtest/gtest.h>

#include <chrono>
#include <latch>
#include <vector>

#include "base/random.h"

namespace tic {
namespace {

using kernels::cpu::Team;

// The pauses let the helpers, and then the owner, fall asleep.
TEST(Team, DoesEachTaskOnce) {
  constexpr std::chrono::milliseconds kPause{3};
  Team team(5, [] {});
  Random random(0);
  for (int round = 0; round < 2000; ++round) {
    std::vector<int> times(1 + random.below(team.size()));
    if (round % 200 == 0) std::this_thread::sleep_for(kPause);
    team.run(static_cast<int>(times.size()), [&](int number) {
      if (round % 200 == 100 && number > 0) std::this_thread::sleep_for(kPause);
      ++times[number];
    });
    ASSERT_EQ(times, std::vector(times.size(), 1)) << round;
  }
}

TEST(Team, RunsItsTasksSideBySide) {
  Team team(3, [] {});
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  std::latch all_have_begun(3);
  team.run(3, [&](int /*number*/) { all_have_begun.arrive_and_wait(); });
  EXPECT_TRUE(all_have_begun.try_wait());
}

TEST(Team, DoesNotWaitForAHelperThatCannotRun) {
  std::latch may_begin(1);
  Team team(3, [&] { may_begin.wait(); });
  std::vector<std::thread::id> threads(3);
  team.run(3, [&](int number) { threads[number] = std::this_thread::get_id(); });
  may_begin.count_down();
  EXPECT_EQ(threads, std::vector(3, std::this_thread::get_id()));
}

}  // namespace
}  // namespace tic
