#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>

#include "tests/data/pipeline/fake_dataset.h"
#include "tests/support/property.h"

namespace tic {
namespace {

FakeDataset pixels(int count) {
  FakeDataset dataset;
  for (int i = 0; i < count; ++i) dataset.add({{1, 1}, 1, {static_cast<uint8_t>(i)}});
  return dataset;
}

InputOptions any_options() {
  return {.preprocessing = &find_preprocessing("resize"),
          .image_size = 1,
          .batch_size = *rc::gen::inRange(1, 6),
          .threads = 2,
          .prefetch_batches = *rc::gen::inRange(1, 5)};
}

TEST(InputShard, WorkersTurnsMakeUpTheStreamOfOne) {
  expect_property([] {
    constexpr int kSteps = 3;
    const FakeDataset dataset = pixels(17);
    InputOptions options = any_options();
    const int workers = *rc::gen::inRange(1, 5);
    const int clones = *rc::gen::inRange(1, 4);
    const int64_t first = *rc::gen::inRange(0, 40);
    const int turn = clones * options.batch_size;
    const auto rows = [&](int count) {
      return take_rows(InputPipeline::for_training(dataset, options, /*seed=*/5, first), count);
    };

    const std::vector<std::string> whole = rows(kSteps * workers * turn);
    for (int worker = 0; worker < workers; ++worker) {
      options.shard = {worker, workers, clones};
      for (int k = 0; const std::string& row : rows(kSteps * turn)) {
        RC_ASSERT(row == whole[(k / turn * workers + worker) * turn + k % turn]);
        ++k;
      }
    }
  });
}

TEST(InputShard, WorkersThatEvaluateReadEachExampleOnceBetweenThem) {
  expect_property([] {
    FakeDataset dataset = pixels(*rc::gen::inRange(1, 30));
    std::vector<std::atomic<int>> reads(dataset.size());
    dataset.on_read = [&](int64_t index) { ++reads[index]; };
    InputOptions options = any_options();
    const int workers = *rc::gen::inRange(1, 9);

    for (int worker = 0; worker < workers; ++worker) {
      options.shard = {worker, workers};
      InputPipeline input = InputPipeline::for_evaluation(dataset, options);
      for (int number = worker; const std::optional<Batch> batch = input.next();
           number += workers) {
        RC_ASSERT(batch->targets.at(label_target_name(0)).values<int32_t>()[0] ==
                  number * options.batch_size);
      }
    }
    RC_ASSERT(std::ranges::all_of(reads, [](const std::atomic<int>& count) { return count == 1; }));
  });
}

}  // namespace
}  // namespace tic
