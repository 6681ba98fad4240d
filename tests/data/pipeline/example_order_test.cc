#include "data/pipeline/example_order.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "tests/data/image/pictures.h"
#include "tests/support/property.h"

namespace tic {
namespace {

std::vector<int64_t> indices(ExampleOrder order, int64_t first, int64_t count) {
  std::vector<int64_t> result(count);
  for (int64_t i = 0; i < count; ++i) result[i] = order.index_at(first + i);
  return result;
}

bool visits_all_once(const std::vector<int64_t>& shard_sizes, uint64_t seed, int64_t epoch) {
  const int64_t size = std::reduce(shard_sizes.begin(), shard_sizes.end());
  std::vector<int> visits(size);
  for (const int64_t index : indices({shard_sizes, seed}, epoch * size, size)) ++visits.at(index);
  return std::ranges::count(visits, 1) == size;
}

std::set<int64_t> shards_of(const std::vector<int64_t>& indices, int64_t shard_size) {
  std::set<int64_t> shards;
  for (const int64_t index : indices) shards.insert(index / shard_size);
  return shards;
}

TEST(ExampleOrder, AnEpochVisitsEveryExampleOnce) {
  expect_property([] {
    std::vector<int64_t> shard_sizes(any_between(1, 8));
    for (int64_t& size : shard_sizes) size = any_between(0, 70);
    ++shard_sizes[any_between(0, std::ssize(shard_sizes) - 1)];
    RC_ASSERT(visits_all_once(shard_sizes, any_between(0, 1000), any_between(0, 1'000'000'000)));
  });
}

TEST(ExampleOrder, AnEpochOfSeveralWindowsVisitsEveryExampleOnce) {
  std::vector<int64_t> shard_sizes(307);
  for (size_t i = 0; i < shard_sizes.size(); ++i) shard_sizes[i] = i % 5 * 550;
  EXPECT_TRUE(visits_all_once(shard_sizes, /*seed=*/1, /*epoch=*/2));
}

TEST(ExampleOrder, DoesNotDependOnWhatWasAskedBefore) {
  const std::vector<int64_t> in_order = indices({{7, 9}, 0}, 0, 100);
  ExampleOrder order({7, 9}, 0);
  for (const int position : {99, 3, 50, 4, 98}) {
    EXPECT_EQ(order.index_at(position), in_order[position]);
  }
}

TEST(ExampleOrder, ChangesWithTheEpochAndTheSeed) {
  EXPECT_NE(indices({{50}, 0}, 0, 50), indices({{50}, 0}, 50, 50));
  EXPECT_NE(indices({{50}, 0}, 0, 50), indices({{50}, 1}, 0, 50));
}

TEST(ExampleOrder, AllOrdersOfASmallSetAreEquallyLikely) {
  std::map<std::vector<int64_t>, int> counts;
  for (int epoch = 0; epoch < 24'000; ++epoch) ++counts[indices({{4}, 0}, 4 * epoch, 4)];
  EXPECT_EQ(counts.size(), 24);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 155);  // Five deviations.
}

TEST(ExampleOrder, MixesAllShardsOfASmallSet) {
  const ExampleOrder order(std::vector<int64_t>(200, 300), 0);
  EXPECT_EQ(shards_of(indices(order, 0, 3000), 300).size(), 200);
}

TEST(ExampleOrder, ReadsALargeSetFromSomeOfItsShardsAtATime) {
  constexpr int64_t kShardSize = 1250;
  const ExampleOrder order(std::vector<int64_t>(1024, kShardSize), 0);
  const std::set<int64_t> shards = shards_of(indices(order, 0, 50'000), kShardSize);
  EXPECT_THAT(shards.size(), testing::AllOf(testing::Ge(64), testing::Le(128)));
  EXPECT_GT(*shards.rbegin() - *shards.begin(), 900);
  EXPECT_GT(shards_of(indices(order, 0, 256), kShardSize).size(), 64);
  EXPECT_NE(shards_of(indices(order, 1024 * kShardSize, 50'000), kShardSize), shards);
}

}  // namespace
}  // namespace tic
