#include "distributed/step_sync.h"

#include <gmock/gmock.h>

namespace tic {
namespace {

using testing::DoubleEq;
using testing::FieldsAre;

TEST(WaitStats, TheStragglerIsTheOneWhomTheOthersWaitFor) {
  EXPECT_THAT(wait_stats({4, 5, 1, 6}, 10), FieldsAre(DoubleEq(0.4), 2));
  EXPECT_THAT(wait_stats({0, 3}, 10), FieldsAre(DoubleEq(0.15), 0));
}

TEST(WaitStats, ASlowNetworkIsNobodysFault) {
  EXPECT_THAT(wait_stats({5, 5.5, 5.25, 4.75}, 10), FieldsAre(DoubleEq(0.5125), std::nullopt));
}

TEST(WaitStats, OneFastWorkerMakesNoStraggler) {
  EXPECT_EQ(wait_stats({1, 1.25, 6, 1}, 10).straggler, std::nullopt);
}

}  // namespace
}  // namespace tic
