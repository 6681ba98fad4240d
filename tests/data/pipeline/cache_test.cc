#include <gmock/gmock.h>

#include <atomic>
#include <string>
#include <vector>

#include "data/pipeline/cache_plan.h"
#include "data/pipeline/picture_cache.h"
#include "data/pipeline/picture_source.h"
#include "tests/data/image/pictures.h"
#include "tests/data/pipeline/fake_dataset.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

constexpr size_t kPlenty = 64'000 * kMegabyte;

// As many copies of one picture as are asked for, with no memory for them.
struct Copies : FakeDataset {
  Copies(int64_t count, Size picture) : count(count) { add(black_image(picture, 3)); }
  int64_t size() const override { return count; }
  EncodedExample read(int64_t /*index*/) const override { return examples[0]; }

  int64_t count;
};

TEST(PictureCache, ChangesNoBitOfTheStreamColdWarmOrPartlyFull) {
  expect_property([] {
    FakeDataset dataset;
    dataset.add(noise(any_size(40), *rc::gen::element(1, 3), 0));
    for (int i = 1; i < 6; ++i) {
      const Size subsampling{any_between(1, 2), any_between(1, 2)};
      dataset.examples.push_back(
          {.bytes = encode_jpeg(noise(any_size(70), 3, i), subsampling, /*progressive=*/i == 1),
           .targets = {label_target(i)}});
    }
    InputOptions options{.preprocessing = &find_preprocessing(
                             *rc::gen::element("inception", "vgg", "cifarnet", "timm")),
                         .image_size = static_cast<int>(any_between(1, 24)),
                         .batch_size = 1};
    const auto uncached = take_rows(InputPipeline::for_training(dataset, options, 7, 0), 30);

    options.cache.budget = *rc::gen::element<size_t>(any_between(1, 20'000), kPlenty);
    options.batch_size = any_between(1, 12);
    options.threads = any_between(1, 6);
    RC_ASSERT(take_rows(InputPipeline::for_training(dataset, options, 7, 0), 30) == uncached);
  });
}

TEST(PictureCache, SparesEveryReadAfterTheFirstEpoch) {
  FakeDataset dataset;
  for (int i = 0; i < 10; ++i) dataset.add(noise({8, 8}, 3, i));
  std::atomic<int> reads = 0;
  dataset.on_read = [&](int64_t /*index*/) { ++reads; };
  auto pipeline = InputPipeline::for_training(dataset,
                                              {.preprocessing = &find_preprocessing("inception"),
                                               .image_size = 4,
                                               .batch_size = 2,
                                               .cache = {.budget = kPlenty}},
                                              0, 0);
  EXPECT_TRUE(pipeline.cache_is_filling());
  for (int i = 0; i < 20; ++i) pipeline.next();
  EXPECT_FALSE(pipeline.cache_is_filling());
  EXPECT_EQ(reads, 10);
}

TEST(PictureCache, StaysWithinItsBudget) {
  PictureCache cache(/*examples=*/10, /*budget=*/10'000);
  int reserved = 0;
  for (int i = 0; i < 10; ++i) reserved += cache.reserve(i, {30, 30}, 3);
  EXPECT_EQ(reserved, 3);
  EXPECT_LE(cache.bytes_taken(), 10'000);
  EXPECT_FALSE(cache.is_filling());
}

TEST(PictureCache, ShowsDamageNoSoonerThanARunWithoutIt) {
  FakeDataset dataset;
  std::string jpeg = encode_jpeg(noise({200, 40}, 3, 0), {1, 1}, /*progressive=*/false);
  dataset.examples.push_back({jpeg.erase(jpeg.size() - 1000, 998)});
  const auto top = [](Size /*picture*/, auto... /*truth*/) { return whole({8, 8}); };
  const auto all = [](Size picture, std::string_view /*truth*/) { return whole(picture); };

  PictureCache cache(1, kPlenty);
  PictureSource source(dataset, JpegDct::kFast, &cache);
  InputTimes times;
  const ImageView pixels = source.fetch(0, top, times).pixels;
  EXPECT_EQ(std::vector(pixels.row(0), pixels.row(8)), decode_image({jpeg}, 3, top).levels);
  EXPECT_THAT([&] { source.fetch(0, all, times); }, fails_with("example 0", "Corrupt JPEG"));
}

TEST(CachePlan, KeepsASmallSetThatTheRunComesToAgain) {
  const Copies small(1000, {100, 100});
  const CachePlan plan = plan_cache(small, {.free_memory = kPlenty});
  EXPECT_EQ(plan.budget, 4096 * kMegabyte);
  EXPECT_NEAR(plan.needed, 30e6, 0.2e6);
  EXPECT_EQ(plan_cache(small, {.free_memory = 200 * kMegabyte}).budget, 50 * kMegabyte);
  EXPECT_EQ(plan_cache(small, {.free_memory = 100 * kMegabyte}).budget, 0);
  EXPECT_EQ(plan_cache(small, {.examples_to_read = 1000, .free_memory = kPlenty}).budget, 0);
}

TEST(CachePlan, KeepsNoLargeSetUnlessAsked) {
  const Copies heavy(150'000, {100, 100});
  const Copies numerous(500'000, {2, 2});
  for (const Copies* dataset : {&heavy, &numerous}) {
    EXPECT_EQ(plan_cache(*dataset, {.free_memory = kPlenty}).budget, 0);
    EXPECT_EQ(plan_cache(*dataset, {.megabytes = 50, .free_memory = kPlenty}).budget,
              50 * kMegabyte);
    EXPECT_EQ(plan_cache(*dataset, {.megabytes = 0, .free_memory = kPlenty}).budget, 0);
  }
}

TEST(CachePlan, RefusesABudgetThatWouldExhaustMemory) {
  const CacheRequest request{.megabytes = 2000, .free_memory = 1000 * kMegabyte};
  EXPECT_THAT([&] { plan_cache(Copies(100'000, {100, 100}), request); },
              fails_with("--input_cache_mb=2000", "1000.0 MiB are free"));
  EXPECT_GT(plan_cache(Copies(100, {100, 100}), request).budget, 0);
}

TEST(CachePlan, LeavesBadExamplesToTheStream) {
  FakeDataset dataset;
  dataset.examples = {{.bytes = "junk"}};
  EXPECT_NO_THROW(plan_cache(dataset, {.free_memory = kPlenty}));
}

}  // namespace
}  // namespace tic
