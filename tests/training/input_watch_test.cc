#include "training/input_watch.h"

#include <gmock/gmock.h>

#include <vector>

#include "training/step_log.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Steps {
  int count;
  double seconds;  // Of each.
  double waiting;
};

// The numbers, from 1, of the steps after which the watch speaks.
std::vector<int> alarms_in(const std::vector<Steps>& run) {
  InputWatch watch;
  std::vector<int> alarms;
  int step = 0;
  for (const auto& [count, seconds, waiting] : run) {
    for (int i = 0; i < count; ++i) {
      ++step;
      if (watch.step_done({1, seconds, {.waiting = waiting}})) alarms.push_back(step);
    }
  }
  return alarms;
}

TEST(InputWatch, SpeaksOnceOfARunThatStaysStarved) {
  EXPECT_THAT(alarms_in({{100, 2, 1}}), ElementsAre(12));
  EXPECT_THAT(alarms_in({{20, 2, 1}, {20, 1, 0}, {20, 2, 1}}), ElementsAre(12));
  EXPECT_THAT(alarms_in({{400, 1, 0}, {20, 2, 1}}), ElementsAre(412));
}

TEST(InputWatch, WaitsThreeSecondsHoweverQuickTheSteps) {
  EXPECT_THAT(alarms_in({{1000, 1.0 / 128, 1.0 / 256}}), ElementsAre(384));
}

TEST(InputWatch, IsSilentBelowAFifth) { EXPECT_THAT(alarms_in({{100, 1, 0.19}}), IsEmpty()); }

TEST(InputWatch, IsSilentAboutASlowStartAndAboutStalls) {
  EXPECT_THAT(alarms_in({{3, 60, 59}, {20, 1, 0}, {2, 90, 89}, {20, 1, 0}, {1, 90, 89}}),
              IsEmpty());
}

TEST(InputWatch, ReportsTheStarvedStepsAlone) {
  InputWatch watch;
  for (int i = 0; i < 8; ++i) watch.step_done({1, 1, {.reading = 5}});
  std::optional<StepSpan> starved;
  for (int i = 0; i < 12; ++i) starved = watch.step_done({1, 4, {.waiting = 3, .decoding = 2}});
  ASSERT_TRUE(starved);
  EXPECT_EQ(starved->waiting_share(), 0.75);
  EXPECT_EQ(starved->input.decoding, 24);
  EXPECT_EQ(starved->input.reading, 0);
}

TEST(StepLog, GivesTheShareOfWaitingSinceItsLastLine) {
  StepLog log({.first_step = 0, .every_n_steps = 2, .total_batch = 1});
  std::vector<StepMetrics> steps = {{.step = 1, .seconds = 3, .input_wait_seconds = 2},
                                    {.step = 2, .seconds = 1, .input_wait_seconds = 0},
                                    {.step = 3, .seconds = 1, .input_wait_seconds = 0},
                                    {.step = 4, .seconds = 3, .input_wait_seconds = 1}};
  for (StepMetrics& step : steps) log.step_done(step);
  EXPECT_EQ(steps[1].input_wait_share, 0.5);
  EXPECT_EQ(steps[3].input_wait_share, 0.25);
}

}  // namespace
}  // namespace tic
