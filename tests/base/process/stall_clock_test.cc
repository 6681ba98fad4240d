#include "base/process/stall_clock.h"

#include <gtest/gtest.h>

namespace tic {
namespace {

constexpr StallClock::Interval kAsleep{.seconds = 0.125};
constexpr StallClock::Interval kBusy{.seconds = 0.125, .processor_seconds = 0.01};

double seconds_to_stall(StallClock clock, const StallClock::Interval& interval) {
  double seconds = 0;
  for (; !clock.is_stalled(); seconds += interval.seconds) clock.add(interval);
  return seconds;
}

TEST(StallClock, GivesASleepingProcessItsTimeoutAndABusyOneLonger) {
  EXPECT_EQ(seconds_to_stall(StallClock(5), kAsleep), 5);
  EXPECT_EQ(seconds_to_stall(StallClock(5), kBusy), 65);
  EXPECT_EQ(seconds_to_stall(StallClock(300), kBusy), 600);
}

TEST(StallClock, StartsAgainAtAnyProgress) {
  StallClock clock(5);
  for (int k = 0; k < 39; ++k) clock.add(kAsleep);
  clock.add({.seconds = 0.125, .made_progress = true});
  EXPECT_EQ(seconds_to_stall(clock, kAsleep), 5);
}

TEST(StallClock, DoesNotCountASuspension) {
  StallClock clock(5);
  clock.add({.seconds = 3600});
  EXPECT_GT(seconds_to_stall(clock, kAsleep), 4);
}

}  // namespace
}  // namespace tic
