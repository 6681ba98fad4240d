#include "distributed/step_sync.h"

#include <gmock/gmock.h>

namespace tic {
namespace {

using testing::DoubleEq;
using testing::FieldsAre;

TEST(Waiting, TheStragglerIsTheOneWhomTheOthersWaitFor) {
  EXPECT_THAT(judge_waiting({4, 5, 1, 6}, 10), FieldsAre(DoubleEq(0.4), 2));
  EXPECT_THAT(judge_waiting({0, 3}, 10), FieldsAre(DoubleEq(0.15), 0));
}

TEST(Waiting, ASlowNetworkIsNobodysFault) {
  EXPECT_THAT(judge_waiting({5, 5.5, 5.25, 4.75}, 10), FieldsAre(DoubleEq(0.5125), std::nullopt));
}

TEST(Waiting, OneFastWorkerMakesNoStraggler) {
  EXPECT_EQ(judge_waiting({1, 1.25, 6, 1}, 10).straggler, std::nullopt);
}

}  // namespace
}  // namespace tic
