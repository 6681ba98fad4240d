#include "data/pipeline/pipeline.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <set>
#include <string>
#include <vector>

#include "tests/data/image/pictures.h"
#include "tests/data/pipeline/fake_dataset.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

using testing::Each;
using testing::ElementsAre;

// Example i is one gray pixel of level i + 1.
FakeDataset numbered_pixels(int count) {
  FakeDataset dataset;
  for (int i = 0; i < count; ++i) dataset.add({{1, 1}, 1, {static_cast<uint8_t>(i + 1)}});
  return dataset;
}

InputOptions options_for(std::string_view preprocessing, int batch_size, int threads = 3) {
  return {.preprocessing = &find_preprocessing(preprocessing),
          .image_size = 1,
          .batch_size = batch_size,
          .threads = threads,
          .prefetch_batches = 2};
}

template <typename T>
std::vector<T> values_of(const Tensor& tensor) {
  return {tensor.values<T>().begin(), tensor.values<T>().end()};
}

TEST(TrainingInput, ARowDependsOnItsPositionAlone) {
  expect_property([] {
    const int channels = *rc::gen::element(1, 3);
    FakeDataset dataset;
    for (const Size size : {Size{1, 1}, Size{20, 600}, any_size(40), any_size(40), any_size(40)}) {
      dataset.add(noise(size, channels, dataset.size()));
    }
    InputOptions options =
        options_for(*rc::gen::element("inception", "vgg", "cifarnet", "lenet", "resize"), 1, 1);
    options.image_size = any_between(1, 24);
    const auto one_by_one = take_rows(InputPipeline::for_training(dataset, options, 7, 0), 40);

    options.batch_size = any_between(1, 20);
    options.threads = any_between(1, 6);
    options.prefetch_batches = any_between(1, 4);
    const int64_t first = any_between(0, 20);
    RC_ASSERT(take_rows(InputPipeline::for_training(dataset, options, 7, first), 40 - first) ==
              std::vector(one_by_one.begin() + first, one_by_one.end()));
  });
}

TEST(TrainingInput, EachEpochHasEveryPictureWithItsLabel) {
  const FakeDataset dataset = numbered_pixels(50);
  auto pipeline = InputPipeline::for_training(dataset, options_for("resize", 50), 0, 0);
  for (int epoch = 0; epoch < 3; ++epoch) {
    const Batch batch = pipeline.next().value();
    const auto labels = values_of<int32_t>(batch.targets.at(label_target_name(0)));
    EXPECT_EQ(std::set(labels.begin(), labels.end()).size(), 50);
    EXPECT_FALSE(std::ranges::is_sorted(labels));
    for (int i = 0; i < 50; ++i) EXPECT_EQ(batch.images.values<uint8_t>()[i], labels[i] + 1);
  }
}

TEST(TrainingInput, EveryPositionAndSeedHasItsOwnKey) {
  const FakeDataset dataset = numbered_pixels(1);
  std::set<int64_t> keys;
  for (const uint64_t seed : {0, 1}) {
    auto pipeline = InputPipeline::for_training(dataset, options_for("resize", 100), seed, 0);
    for (const int64_t key : values_of<int64_t>(pipeline.next()->keys)) keys.insert(key);
  }
  EXPECT_EQ(keys.size(), 200);
}

// The least and the greatest brightness, saturation and contrast.
std::vector<float> jitter_ranges(std::string_view preprocessing) {
  const FakeDataset dataset = numbered_pixels(1);
  auto pipeline = InputPipeline::for_training(dataset, options_for(preprocessing, 5000), 0, 0);
  const std::vector<float> jitter = values_of<float>(pipeline.next()->jitter);
  std::set<float> fields[3];
  for (size_t i = 0; i < jitter.size(); ++i) fields[i % 3].insert(jitter[i]);
  std::vector<float> ranges;
  for (const auto& field : fields) ranges.insert(ranges.end(), {*field.begin(), *field.rbegin()});
  return ranges;
}

TEST(TrainingInput, JitterSpansSlimsRanges) {
  using testing::FloatNear;
  EXPECT_THAT(jitter_ranges("inception"),
              ElementsAre(FloatNear(-32, 0.1), FloatNear(32, 0.1), FloatNear(0.5, 0.01),
                          FloatNear(1.5, 0.01), 1, 1));
  EXPECT_THAT(jitter_ranges("cifarnet"),
              ElementsAre(0, 0, 1, 1, FloatNear(0.2, 0.01), FloatNear(1.8, 0.01)));
  EXPECT_THAT(jitter_ranges("vgg"), ElementsAre(0, 0, 1, 1, 1, 1));
}

TEST(EvaluationInput, GivesEveryExampleOnceInOrderThenEnds) {
  const FakeDataset dataset = numbered_pixels(6);
  auto pipeline = InputPipeline::for_evaluation(dataset, options_for("inception", 3));
  EXPECT_THAT(values_of<float>(pipeline.next()->images), ElementsAre(1, 2, 3));
  EXPECT_THAT(values_of<int32_t>(pipeline.next()->targets.at(label_target_name(0))),
              ElementsAre(3, 4, 5));
  EXPECT_FALSE(pipeline.next());
  EXPECT_FALSE(pipeline.next());
}

TEST(EvaluationInput, PadsTheLastBatchEvenInUsedMemory) {
  const FakeDataset dataset = numbered_pixels(21);
  auto pipeline = InputPipeline::for_evaluation(dataset, options_for("inception", 2));
  for (int i = 0; i < 10; ++i) EXPECT_EQ(pipeline.next()->examples, 2);
  const Batch last = pipeline.next().value();
  EXPECT_EQ(last.examples, 1);
  EXPECT_THAT(values_of<float>(last.images), ElementsAre(21, 0));
  EXPECT_THAT(values_of<int32_t>(last.targets.at(label_target_name(0))), ElementsAre(20, 0));
  EXPECT_THAT(values_of<float>(last.jitter), ElementsAre(0, 1, 1, 0, 1, 1));
  EXPECT_THAT(values_of<int64_t>(last.keys), Each(0));
}

TEST(InputPipeline, ReportsTheEarliestErrorWhenItsBatchIsReached) {
  FakeDataset dataset = numbered_pixels(12);
  for (const int index : {5, 7, 8}) dataset.examples[index] = {.bytes = "junk"};
  // Example 5 is held back, so that it fails after the later ones.
  std::latch later_read(1);
  dataset.on_read = [&](int64_t index) {
    if (index == 8) later_read.count_down();
    if (index == 5) later_read.wait();
  };
  auto pipeline = InputPipeline::for_evaluation(dataset, options_for("lenet", 4));
  EXPECT_THAT(values_of<int32_t>(pipeline.next()->targets.at(label_target_name(0))),
              ElementsAre(0, 1, 2, 3));
  const auto next = [&] { pipeline.next(); };
  EXPECT_THAT(next, testing::ThrowsMessage<Error>(testing::StartsWith("example 5: this is not")));
  EXPECT_THAT(next, fails_with("example 5"));
}

TEST(InputPipeline, PassesOnTheDatasetsOwnError) {
  FakeDataset dataset = numbered_pixels(1);
  dataset.on_read = [](int64_t /*index*/) { fail("example 0: unreadable"); };
  auto pipeline = InputPipeline::for_training(dataset, options_for("lenet", 4), 0, 0);
  EXPECT_THAT([&] { pipeline.next(); },
              testing::ThrowsMessage<Error>(testing::StrEq("example 0: unreadable")));
}

TEST(InputPipeline, AllThreadsWorkOnTheFirstBatch) {
  FakeDataset dataset = numbered_pixels(4);
  std::latch all_reading(4);
  dataset.on_read = [&](int64_t /*index*/) { all_reading.arrive_and_wait(); };
  auto pipeline = InputPipeline::for_evaluation(dataset, options_for("lenet", 4, /*threads=*/4));
  EXPECT_THAT(values_of<float>(pipeline.next()->images), ElementsAre(1, 2, 3, 4));
}

TEST(InputPipeline, CountsEveryExampleAndStage) {
  const FakeDataset dataset = numbered_pixels(21);
  auto pipeline = InputPipeline::for_evaluation(dataset, options_for("inception", 4));
  while (pipeline.next()) continue;
  const InputTimes times = pipeline.times();
  EXPECT_EQ(times.examples, 21);
  EXPECT_THAT((std::vector{times.reading, times.decoding, times.augmenting}), Each(testing::Gt(0)));
}

TEST(InputPipeline, AHeldBatchOutlastsLaterOnesAndThePipeline) {
  const FakeDataset dataset = numbered_pixels(100);
  Tensor held;
  {
    auto pipeline = InputPipeline::for_evaluation(dataset, options_for("lenet", 3));
    held = pipeline.next()->images;
    while (pipeline.next()) continue;
  }
  EXPECT_THAT(values_of<float>(held), ElementsAre(1, 2, 3));
}

TEST(InputPipeline, ReusesTheMemoryOfDroppedBatches) {
  const FakeDataset dataset = numbered_pixels(5);
  const InputOptions options = options_for("lenet", 3);
  auto pipeline = InputPipeline::for_training(dataset, options, 0, 0);
  std::set<std::byte*> addresses;
  Tensors decoys;  // These would take the place of memory that was freed.
  for (int i = 0; i < 100; ++i) {
    addresses.insert(pipeline.next()->images.data());
    decoys.push_back(Tensor::zeros({DType::kUint8, {4 * kAlignment}}));
  }
  EXPECT_EQ(addresses.size(), options.prefetch_batches + 1);
}

TEST(InputPipeline, StopsAtAnyMomentHavingReadNoMoreThanItsPrefetch) {
  expect_property([] {
    FakeDataset dataset = numbered_pixels(5);
    std::atomic<int> reads = 0;
    dataset.on_read = [&](int64_t /*index*/) { ++reads; };
    const InputOptions options = options_for("vgg", any_between(1, 30), any_between(1, 8));
    const int taken = any_between(0, 3);
    {
      auto pipeline = InputPipeline::for_training(dataset, options, 0, 0);
      for (int i = 0; i < taken; ++i) pipeline.next();
    }
    RC_ASSERT(reads.load() <= (taken + options.prefetch_batches) * options.batch_size);
  });
}

}  // namespace
}  // namespace tic
