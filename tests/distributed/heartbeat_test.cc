#include "distributed/heartbeat.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/property.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::Optional;

constexpr double kTimeoutSecs = 10;
constexpr double kTickSecs = 0.05;

Heartbeat heartbeat_of(int rank, int workers) {
  std::vector<std::string> hosts;
  hosts.reserve(workers);
  for (int k = 0; k < workers; ++k) hosts.push_back("node-" + std::to_string(k));
  return {hosts, rank, kTimeoutSecs};
}

// For as long as the timeout, in which those in `beating` are heard.
std::optional<std::string> first_failure(Heartbeat heartbeat, const std::set<int>& beating,
                                         const std::set<int>& working = {}) {
  for (int tick = 0; tick < kTimeoutSecs / kTickSecs && !heartbeat.failure(); ++tick) {
    for (const int rank : beating) heartbeat.on_beat(rank, /*is_blocked=*/!working.contains(rank));
    heartbeat.advance(kTickSecs);
  }
  return heartbeat.failure();
}

TEST(Heartbeat, NamesAnyOneSilentWorkerWithinTheTimeout) {
  expect_property([] {
    const int workers = *rc::gen::inRange(2, 40);
    const int lost = *rc::gen::inRange(0, workers);
    std::set<int> beating;
    for (int rank = 0; rank < workers; ++rank) beating.insert(rank);
    beating.erase(lost);
    const int listener = lost != 0 ? 0 : *rc::gen::inRange(1, workers);
    const std::string name = "worker " + std::to_string(lost) + " (node-" + std::to_string(lost);
    RC_ASSERT(first_failure(heartbeat_of(listener, workers), beating)
                  .value_or("")
                  .starts_with("stalled: " + name + ") is dead"));
  });
}

TEST(Heartbeat, NamesAllWorkersOfALostMachine) {
  EXPECT_THAT(first_failure(heartbeat_of(0, 4), {0, 1}),
              Optional(HasSubstr("worker 2 (node-2), worker 3 (node-3) are dead")));
}

TEST(Heartbeat, AChiefThatHearsNobodyBlamesItself) {
  EXPECT_THAT(first_failure(heartbeat_of(0, 4), {0}),
              Optional(HasSubstr("worker 0 (node-0) has heard from no other worker")));
}

TEST(Heartbeat, NoticesACollectiveThatAllWaitFor) {
  EXPECT_THAT(first_failure(heartbeat_of(0, 3), {0, 1, 2}),
              Optional(HasSubstr("all workers are alive")));
}

TEST(Heartbeat, WaitsForAWorkerThatIsOnlySlow) {
  EXPECT_EQ(first_failure(heartbeat_of(0, 3), {0, 1, 2}, /*working=*/{2}), std::nullopt);
}

TEST(Heartbeat, BlamesNobodyForItsOwnSuspension) {
  Heartbeat heartbeat = heartbeat_of(1, 2);
  heartbeat.advance(1000 * kTimeoutSecs);
  EXPECT_EQ(heartbeat.failure(), std::nullopt);
}

}  // namespace
}  // namespace tic
