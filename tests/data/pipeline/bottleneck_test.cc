#include "data/pipeline/bottleneck.h"

#include <gmock/gmock.h>

namespace tic {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr InputTimes kSlowDisk{
    .examples = 1000, .reading = 9, .decoding = 0.75, .augmenting = 0.25, .computing = 1};
constexpr InputTimes kLargePictures{
    .examples = 1000, .reading = 1, .decoding = 8, .augmenting = 1, .computing = 10};
constexpr InputTimes kKeptPictures{.examples = 1000, .augmenting = 2, .computing = 2};
constexpr InputTimes kTinyRecords{.examples = 1000, .reading = 3, .decoding = 1, .computing = 4};

constexpr InputResources kFourCores{.threads = 4, .adds_threads = true, .cores = 4};

TEST(Bottleneck, NamesTheSlowestStage) {
  EXPECT_EQ(slowest_stage(kSlowDisk), "reading");
  EXPECT_EQ(slowest_stage(kLargePictures), "decoding");
  EXPECT_EQ(slowest_stage(kKeptPictures), "augmenting");
}

TEST(Bottleneck, WantsMoreThreadsThanCoresOnlyForSlowStorage) {
  EXPECT_EQ(threads_to_fill_cores(kSlowDisk, 4), 20);
  EXPECT_EQ(threads_to_fill_cores({.reading = 100}, 4), 4 + 32);
  EXPECT_EQ(threads_to_fill_cores(kLargePictures, 4), 4);
  EXPECT_EQ(threads_to_fill_cores(kTinyRecords, 4), 4);
  EXPECT_EQ(threads_to_fill_cores({}, 4), 4);

  InputTimes on_a_busy_machine = kLargePictures;
  on_a_busy_machine.computing = 2;
  EXPECT_EQ(threads_to_fill_cores(on_a_busy_machine, 4), 4);
}

TEST(Bottleneck, GivesEachStageItsOwnCure) {
  EXPECT_THAT(explain_slow_input(kSlowDisk, kFourCores),
              AllOf(HasSubstr("reading, with 9 of the 10 ms"), HasSubstr("faster disk"),
                    Not(HasSubstr("cores")), Not(HasSubstr("--num_preprocessing_threads"))));
  EXPECT_THAT(explain_slow_input(kLargePictures, kFourCores),
              AllOf(HasSubstr("decoding"), HasSubstr("JPEGs"), HasSubstr("its 4 cores")));
  EXPECT_THAT(explain_slow_input(kKeptPictures, kFourCores),
              AllOf(HasSubstr("augmenting"), HasSubstr("--train_image_size")));
  EXPECT_THAT(explain_slow_input(kTinyRecords, kFourCores),
              AllOf(HasSubstr("reading"), HasSubstr("its 4 cores"), Not(HasSubstr("disk"))));
}

TEST(Bottleneck, AsksFirstForThreadsIfTooFewWereGiven) {
  EXPECT_THAT(explain_slow_input(kLargePictures, {.threads = 1, .cores = 4}),
              AllOf(HasSubstr("To cure it, raise --num_preprocessing_threads from 1 to 4"),
                    Not(HasSubstr("cores"))));
  EXPECT_THAT(explain_slow_input(kSlowDisk, {.threads = 4, .cores = 4}), HasSubstr("from 4 to 20"));
}

TEST(Bottleneck, SuggestsTheCacheOnlyWhereItFitsAndHelps) {
  InputResources resources = kFourCores;
  resources.cache.needed = 800 * kMegabyte;
  resources.free_memory = 4000 * kMegabyte;
  EXPECT_THAT(explain_slow_input(kLargePictures, resources), HasSubstr("--input_cache_mb=1001"));
  EXPECT_THAT(explain_slow_input(kKeptPictures, resources), Not(HasSubstr("memory")));
  resources.free_memory = 1000 * kMegabyte;
  EXPECT_THAT(explain_slow_input(kLargePictures, resources), Not(HasSubstr("memory")));
  resources.cache_is_filling = true;
  EXPECT_THAT(explain_slow_input(kLargePictures, resources), HasSubstr("second epoch"));
}

}  // namespace
}  // namespace tic
