#include "data/pipeline/bad_examples.h"

#include <gmock/gmock.h>

#include <future>
#include <latch>
#include <set>

#include "base/process/activity.h"
#include "data/datasets/shared_dataset.h"
#include "tests/data/image/pictures.h"
#include "tests/data/pipeline/fake_dataset.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

using testing::ElementsAre;

// Example i is one gray pixel of level i + 1, unless it is bad.
FakeDataset pixels_with_bad(int count, const std::set<int>& bad) {
  FakeDataset dataset;
  for (int i = 0; i < count; ++i) dataset.add({{1, 1}, 1, {static_cast<uint8_t>(i + 1)}});
  for (const int i : bad)
    dataset.examples[i] = {
        .bytes = "junk", .targets = {label_target(i)}, .stored_name = "junk.jpg"};
  return dataset;
}

InputOptions allowing(int64_t bad_examples, int batch_size, int threads = 3) {
  return {.preprocessing = &find_preprocessing("inception"),
          .image_size = 1,
          .batch_size = batch_size,
          .threads = threads,
          .prefetch_batches = 2,
          .max_bad_examples = bad_examples};
}

TEST(BadExamples, AreReplacedByGoodOnesAndMoveNoOtherRow) {
  const FakeDataset clean = pixels_with_bad(10, {});
  const FakeDataset spoilt = pixels_with_bad(10, {2, 7});
  const Batch before = *InputPipeline::for_training(clean, allowing(0, 500), 3, 0).next();
  auto pipeline = InputPipeline::for_training(spoilt, allowing(2, 500), 3, 0);
  const Batch after = *pipeline.next();
  EXPECT_EQ(pipeline.bad_examples().count(), 2);

  std::set<int> replacements;
  for (int row = 0; row < 500; ++row) {
    const int was = before.targets.at(label_target_name(0)).values<int32_t>()[row];
    const int is = after.targets.at(label_target_name(0)).values<int32_t>()[row];
    EXPECT_EQ(after.images.values<uint8_t>()[row], is + 1);
    EXPECT_EQ(after.keys.values<int64_t>()[row], before.keys.values<int64_t>()[row]);
    if (was == 2 || was == 7) {
      replacements.insert(is);
    } else {
      EXPECT_EQ(is, was);
    }
  }
  EXPECT_THAT(replacements, ElementsAre(0, 1, 3, 4, 5, 6, 8, 9));
}

// Some fail at once, some after their size is known, and some only where the crop reaches down.
std::string any_damaged_jpeg(uint64_t seed) {
  std::string jpeg = encode_jpeg(noise({64, 24}, 3, seed), {any_between(1, 2), any_between(1, 2)},
                                 /*progressive=*/any_between(0, 4) == 0);
  const int64_t at = any_between(0, std::ssize(jpeg) - 3);
  const int64_t kind = any_between(0, 2);
  if (kind == 0) return jpeg.substr(0, at);
  if (kind == 1) return jpeg.erase(at, any_between(1, std::ssize(jpeg) - 2 - at));
  jpeg[std::max<int64_t>(at, jpeg.find("\xff\xda"))] ^= 1 << any_between(0, 7);
  return jpeg;
}

TEST(BadExamples, AreReplacedAlikeWhateverTheThreadsTheCacheAndTheStart) {
  expect_property([] {
    FakeDataset dataset;
    for (int i = 0; i < 3; ++i) dataset.add(noise(any_size(30), 3, i));
    for (int i = 3; i < 7; ++i)
      dataset.examples.push_back({any_damaged_jpeg(i), {}, {label_target(i)}});
    InputOptions options = allowing(4, 1, 1);
    options.preprocessing = &find_preprocessing(*rc::gen::element("inception", "vgg", "timm"));
    options.image_size = 6;
    const auto one_by_one = take_rows(InputPipeline::for_training(dataset, options, 7, 0), 40);

    options.batch_size = any_between(1, 12);
    options.threads = any_between(1, 5);
    options.cache.budget = *rc::gen::element(0, 10'000, 1'000'000);
    const int64_t first = any_between(0, 20);
    RC_ASSERT(take_rows(InputPipeline::for_training(dataset, options, 7, first), 40 - first) ==
              std::vector(one_by_one.begin() + first, one_by_one.end()));
  });
}

TEST(BadExamples, StopTheStreamAtOneTooMany) {
  const FakeDataset dataset = pixels_with_bad(10, {2, 5, 7});
  auto pipeline = InputPipeline::for_evaluation(dataset, allowing(2, 3));
  pipeline.next();
  pipeline.next();
  for (int call = 0; call < 2; ++call) {
    EXPECT_THAT([&] { pipeline.next(); }, fails_with("example 7 (junk.jpg): this is not a JPEG",
                                                     "3 bad examples", "--max_bad_examples is 2"));
  }
}

TEST(BadExamples, StopAStreamThatHasNothingElseWhateverTheLimit) {
  const FakeDataset dataset = pixels_with_bad(2, {0, 1});
  auto pipeline = InputPipeline::for_training(dataset, allowing(kAnyNumberOfBadExamples, 4), 0, 0);
  EXPECT_THAT([&] { pipeline.next(); }, fails_with("100 bad draws in a row"));
}

TEST(BadExamples, DoNotIncludeAFailureOfStorage) {
  FakeDataset dataset = pixels_with_bad(4, {});
  dataset.on_read = [](int64_t index) {
    if (index == 2) fail("example 2: Input/output error");
  };
  auto pipeline = InputPipeline::for_training(dataset, allowing(4, 4), 0, 0);
  EXPECT_THAT([&] { pipeline.next(); }, fails_with("Input/output error"));
}

TEST(BadExamples, AreZerosInAnEvaluation) {
  const FakeDataset dataset = pixels_with_bad(3, {1});
  auto pipeline = InputPipeline::for_evaluation(dataset, allowing(1, 3));
  const Batch batch = *pipeline.next();
  const std::span<const float> levels = batch.images.values<float>();
  EXPECT_THAT(std::vector(levels.begin(), levels.end()), ElementsAre(1, 0, 3));
  EXPECT_TRUE(pipeline.bad_examples().contains(1));
  EXPECT_EQ(pipeline.bad_examples().count(), 1);
}

TEST(BadExamples, DoNotKeepTheCacheWaiting) {
  const FakeDataset dataset = pixels_with_bad(4, {1});
  InputOptions options = allowing(1, 4);
  options.cache.budget = kMegabyte;
  auto pipeline = InputPipeline::for_training(dataset, options, 0, 0);
  pipeline.next();
  EXPECT_FALSE(pipeline.cache_is_filling());
}

TEST(BadExamples, MayBeOneInAHundredByDefault) {
  EXPECT_EQ(default_max_bad_examples(10), 1);
  EXPECT_EQ(default_max_bad_examples(1'281'167), 12'812);
}

TEST(StuckReader, IsDescribedAndHoldsUpNeitherAnErrorNorTheEnd) {
  std::latch stuck(1);
  std::latch released(1);
  std::promise<void> dataset_gone;
  {
    auto fake = std::make_unique<FakeDataset>(pixels_with_bad(2, {1}));
    const std::shared_ptr<void> tells_when_gone(nullptr, [&](void*) { dataset_gone.set_value(); });
    fake->on_read = [&, tells_when_gone](int64_t index) {
      if (index != 0) return;
      stuck.count_down();
      released.wait();
    };
    const std::unique_ptr<Dataset> dataset = shareable(std::move(fake));
    auto pipeline = InputPipeline::for_evaluation(*dataset, allowing(0, 2));
    stuck.wait();
    EXPECT_THAT(describe_activities(),
                testing::Contains(testing::MatchesRegex("reader .: making example 0")));
    EXPECT_THAT([&] { pipeline.next(); }, fails_with("example 1"));
  }
  // The reader that was left behind still has its dataset, and lets go of it when it ends.
  const std::future<void> gone = dataset_gone.get_future();
  EXPECT_EQ(gone.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  released.count_down();
  gone.wait();
}

}  // namespace
}  // namespace tic
