#include "step/schedule.h"

#include <cmath>

#include "run/plan/run_length.h"
#include "tests/step/slim_flags.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

TEST(Schedule, GivesSlimsRates) {
  const Json slim = recorded("training/schedules.json");
  for (Json test : slim["cases"]) {
    SCOPED_TRACE(test["flags"].dump());
    // Slim's replicas on other machines count as one larger batch.
    const int replicas = test["flags"].value("replicas_to_aggregate", 1);
    test["flags"].erase("replicas_to_aggregate");
    const TrainOptions options = options_from(test["flags"]);
    const Schedule schedule(options.schedule,
                            {test["num_samples"], int64_t{options.common.batch_size} * replicas});
    for (const auto& [step, rate] :
         test["step_and_rate"].get<std::vector<std::pair<int, double>>>()) {
      const double allowed = slim["tolerance"]["absolute"].get<double>() +
                             slim["tolerance"]["relative"].get<double>() * rate;
      EXPECT_NEAR(schedule.rate(step), rate, allowed) << "at step " << step;
    }
  }
}

TEST(Schedule, GivesPyTorchsAndTimmsRates) {
  for (const Json& test : recorded("training/torch_schedules.json")) {
    SCOPED_TRACE(test["flags"].dump());
    TrainOptions options = options_from(test["flags"]);
    options.common.devices.clones = 2;  // Which must not matter.
    divide_global_batch(options);
    const Schedule schedule(options.schedule, run_length_of(options, test["examples"]));
    ASSERT_EQ(last_step(options, test["examples"]), test["rates"].size());
    for (int step = 0; const double rate : test["rates"]) {
      EXPECT_NEAR(schedule.rate(step), rate, 1e-9) << "at step " << step;
      ++step;
    }
  }
}

TEST(Schedule, ClimbsItsStaircaseAndJoinsADecayThatBeganAtStepZero) {
  ScheduleOptions options{.decay_type = "cosine_by_epoch", .warmup_staircase = "0.1, 0.5"};
  options.learning_rate = 2;
  const Schedule schedule(options, {40, 10, /*length=*/16});
  std::vector<double> rates;
  for (const int step : {0, 3, 4, 7, 8, 11, 12, 16}) rates.push_back(schedule.rate(step));
  EXPECT_THAT(rates, testing::Pointwise(testing::DoubleNear(1e-9),
                                        {0.2, 0.2, 1.0, 1.0, 1.0, 1.0, 1 - std::sqrt(0.5), 0.0}));

  for (const std::string bad : {"x", "-1", "2", "nan"}) {
    options.warmup_staircase = "0.5," + bad;
    EXPECT_THAT([&] { Schedule(options, {40, 10, 16}); }, fails_with("has \"" + bad));
  }
}

TEST(Schedule, SaysWhatACosineOrStepsLack) {
  EXPECT_THAT([] { Schedule({.decay_type = "cosine"}, {10, 2}); }, fails_with("--num_epochs"));
  EXPECT_THAT([] { Schedule({.decay_type = "step"}, {10, 2}); }, fails_with("--decay_epochs="));
  for (const std::string bad : {"x", "0", "nan", "1;2"}) {
    const ScheduleOptions options{.decay_type = "step", .decay_epochs = "3," + bad};
    EXPECT_THAT([&] { Schedule(options, {10, 2}); }, fails_with("has \"" + bad));
  }
}

TEST(Schedule, RefusesAPeriodOfLessThanOneStepUnlessTheRateIsFixed) {
  EXPECT_THAT([] { Schedule({}, {10, 32}); }, fails_with("--num_epochs_per_decay=2", "4 or more"));
  EXPECT_EQ(Schedule({.decay_type = "fixed"}, {10, 32}).rate(5), 0.01);
}

TEST(Schedule, IsDescribedInTrueEpochs) {
  EXPECT_EQ(Schedule({.warmup_epochs = 0.5}, {3200, 32}).describe(25),
            "0.01, times 0.94 every 8 epochs (200 steps), warming up for 2 epochs (50 steps)");
}

}  // namespace
}  // namespace tic
