#include "tools/benchmark/verdict.h"

#include <gmock/gmock.h>

namespace tic {
namespace {

using enum Verdict::Kind;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Spread steady(double value) { return {.median = value, .low = value, .high = value, .count = 5}; }

// 64 images/s, at half of the arithmetic ceiling and a fifth of the memory ceiling.
Measurements sound_cpu() {
  return {.subject = {.model_name = "inception_v3", .batch_size = 32, .device = "CPU"},
          .work = {.multiply_adds = 25'000'000'000, .kernels = 500, .bytes_moved = 3'000'000'000},
          .step_secs = steady(0.5),
          .core_waiting_share = 0.01,
          .ceilings = Rates{.flops = 200e9, .bytes = 30e9}};
}

Measurements sound_gpu(const std::string& gpu = "Tesla T4") {
  Measurements measured = sound_cpu();
  measured.subject.device = "GPU 0 (" + gpu + ")";
  measured.subject.on_cpu = false;
  return measured;
}

Measurements with_data(double input_images_per_sec, double time_ratio, double waiting_share) {
  Measurements measured = sound_cpu();
  const InputAlone input{
      .images_per_sec = input_images_per_sec,
      .times = {.examples = 100, .reading = 0.1, .decoding = 2, .augmenting = 0.4, .computing = 2},
      .resources = {.threads = 1, .cores = 8}};
  measured.real_data = {input, 64 / time_ratio, steady(time_ratio), waiting_share};
  return measured;
}

Measurements with_four_clones(Measurements measured, double step_secs) {
  measured.scaling = {{1, measured.step_secs}, {4, steady(step_secs)}};
  measured.subject.clones = 4;
  if (!measured.subject.on_cpu) measured.ceilings = {.flops = 4 * 200e9, .bytes = 4 * 30e9};
  measured.step_secs = steady(step_secs);
  return measured;
}

TEST(Verdict, IsAsExpectedNearTheCeilings) {
  const Verdict verdict = judge(sound_cpu());
  EXPECT_EQ(verdict.kind, kAsExpected);
  EXPECT_THAT(verdict.reasons,
              ElementsAre(HasSubstr("50% of the arithmetic ceiling and 20% of the memory")));
  EXPECT_THAT(verdict.advice, ElementsAre(HasSubstr("--dataset_dir")));
}

TEST(Verdict, IsAsExpectedAboveTheArithmeticCeilingOrNearTheMemoryCeilingAlone) {
  Measurements measured = sound_cpu();
  measured.ceilings = {.flops = 80e9, .bytes = 30e9};
  EXPECT_EQ(judge(measured).kind, kAsExpected);
  measured.ceilings = {.flops = 10000e9, .bytes = 10e9};
  EXPECT_EQ(judge(measured).kind, kAsExpected);
}

TEST(Verdict, IsSlowFarBelowBothCeilings) {
  Measurements measured = sound_gpu();
  measured.step_secs = steady(2.5);
  const Verdict verdict = judge(measured);
  EXPECT_EQ(verdict.kind, kSlow);
  EXPECT_THAT(verdict.reasons, ElementsAre(HasSubstr("only 10% of the arithmetic")));
  EXPECT_THAT(verdict.advice, ElementsAre(AllOf(HasSubstr("--profile"), HasSubstr("nvidia-smi"))));
}

TEST(Verdict, BlamesTheBatchSizeForShortKernels) {
  Measurements measured = sound_gpu();
  measured.step_secs = steady(0.005);
  measured.ceilings = {.flops = 60000e9, .bytes = 6000e9};
  const Verdict verdict = judge(measured);
  EXPECT_EQ(verdict.kind, kSlow);
  EXPECT_THAT(verdict.advice, ElementsAre(HasSubstr("Raise --batch_size: at 32")));
}

TEST(Verdict, IsSlowOnBusyCoresThoughTheCeilingsSankToo) {
  Measurements measured = sound_cpu();
  measured.core_waiting_share = 0.5;
  const Verdict verdict = judge(measured);
  EXPECT_EQ(verdict.kind, kSlow);
  EXPECT_THAT(verdict.advice, ElementsAre(HasSubstr("--num_threads")));

  measured.subject.on_cpu = false;
  EXPECT_EQ(judge(measured).kind, kAsExpected);
}

TEST(Verdict, IsInputBoundWhenTheStepWaits) {
  const Verdict verdict = judge(with_data(16, 4, 0.75));
  EXPECT_EQ(verdict.kind, kInputBound);
  EXPECT_THAT(verdict.reasons,
              ElementsAre(AllOf(HasSubstr("75% of the time"), HasSubstr("gives 16.0 images/s"),
                                HasSubstr("could take 64.0"))));
  EXPECT_THAT(verdict.advice,
              ElementsAre(AllOf(HasSubstr("decoding"), HasSubstr("--num_preprocessing_threads"))));
}

TEST(Verdict, IsInputBoundWhenTheInputTakesTheStepsCores) {
  const Verdict verdict = judge(with_data(128, 1.5, 0));
  EXPECT_EQ(verdict.kind, kInputBound);
  EXPECT_THAT(verdict.reasons, ElementsAre(HasSubstr("50% longer")));
}

TEST(Verdict, DoesNotBlameAnInputThatKeepsUpOrIsTooQuickToExplainTheRatio) {
  for (const Measurements& measured : {with_data(1000, 1.06, 0.01), with_data(6400, 1.5, 0)}) {
    const Verdict verdict = judge(measured);
    EXPECT_EQ(verdict.kind, kAsExpected);
    EXPECT_THAT(verdict.advice, IsEmpty());
  }
}

TEST(Verdict, GivesTheCostOfRealDataFromATenthUp) {
  EXPECT_THAT(judge(with_data(300, 1.06, 0)).reasons, Contains("The input keeps up."));
  EXPECT_THAT(judge(with_data(300, 1.2, 0)).reasons, Contains(HasSubstr("20% longer")));
}

TEST(Verdict, NamesTheInputFirstButGivesEveryReason) {
  Measurements measured = with_data(4, 4, 0.75);
  measured.step_secs = steady(2.5);
  const Verdict verdict = judge(measured);
  EXPECT_EQ(verdict.kind, kInputBound);
  EXPECT_THAT(verdict.reasons, ElementsAre(HasSubstr("waits for input"), HasSubstr("only 10%")));
}

TEST(Verdict, ComparesAGpuWithItsPublishedFloat32FigureAlone) {
  Measurements measured = sound_gpu("GeForce GTX 1080 Ti");
  EXPECT_EQ(judge(measured).kind, kSlow);
  EXPECT_THAT(judge(measured).reasons, ElementsAre(HasSubstr("47% of the published 136")));

  measured.step_secs = steady(0.25);
  EXPECT_EQ(judge(measured).kind, kAsExpected);
  EXPECT_THAT(judge(measured).reasons, Contains(HasSubstr("94% of the published 136")));

  EXPECT_EQ(judge(sound_gpu("GeForce RTX 3090")).kind, kAsExpected);  // 782, in mixed precision.
}

TEST(Verdict, WantsGpusToAddUp) {
  EXPECT_EQ(judge(with_four_clones(sound_gpu(), 0.55)).kind, kAsExpected);
  const Verdict verdict = judge(with_four_clones(sound_gpu(), 1));
  EXPECT_EQ(verdict.kind, kSlow);
  EXPECT_THAT(verdict.reasons,
              ElementsAre("4 clones train 2.00 times as fast as 1, which is 50% of the ideal."));
  EXPECT_THAT(verdict.advice, ElementsAre(HasSubstr("doctor")));
}

TEST(Verdict, WantsClonesThatShareTheCpuOnlyToLoseNothing) {
  EXPECT_EQ(judge(with_four_clones(sound_cpu(), 2)).kind, kAsExpected);
  EXPECT_THAT(judge(with_four_clones(sound_cpu(), 4)).advice,
              ElementsAre(HasSubstr("Use --num_clones=1")));
}

TEST(Verdict, DoesNotCallASpeedExpectedWithNothingToCompareItWith) {
  Measurements measured = sound_cpu();
  measured.ceilings.reset();
  EXPECT_EQ(judge(measured).kind, kUnjudged);
}

TEST(Verdict, WarnsOfUnsteadySteps) {
  Measurements measured = sound_cpu();
  EXPECT_THAT(judge(measured).advice, Not(Contains(HasSubstr("vary widely"))));
  measured.step_secs.high = 0.8;
  EXPECT_EQ(judge(measured).kind, kAsExpected);
  EXPECT_THAT(judge(measured).advice, Contains(HasSubstr("vary widely")));
}

}  // namespace
}  // namespace tic
