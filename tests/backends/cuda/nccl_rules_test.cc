#include <nccl.h>

#include <array>
#include <thread>

#include "kernels/cuda/basic.h"
#include "tests/backends/cuda/rules.h"

namespace tic {
namespace {

class NcclRule : public DoubleRule {
 protected:
  struct Rank {
    ncclComm_t comm;
    cudaStream_t stream;
    float* values;
  };

  NcclRule() {
    config.blocking = 0;
    ncclGetUniqueId(&id);
    for (int k = 0; k < 2; ++k) {
      cudaSetDevice(k);
      ranks[k] = {nullptr, new_stream(), on_gpu()};
      kernels::cuda::fill(8, k + 1, ranks[k].values, ranks[k].stream);
      ncclCommInitRankConfig(&ranks[k].comm, 2, id, k, &config);
    }
    for (int k = 0; k < 2; ++k) await(k);
    cudaSetDevice(0);
  }

  ~NcclRule() override {
    for (const Rank& rank : ranks) ncclCommAbort(rank.comm);
  }

  void await(int k) {
    ncclResult_t state = ncclInProgress;
    ncclCommGetAsyncError(ranks[k].comm, &state);
    ASSERT_EQ(state, ncclSuccess);
  }

  void sum(int k, size_t count = 8, ncclRedOp_t op = ncclSum) {
    ncclAllReduce(ranks[k].values, ranks[k].values, count, ncclFloat, op, ranks[k].comm,
                  ranks[k].stream);
  }

  static void as_second_rank(const std::function<void()>& calls) {
    std::thread([&] {
      cudaSetDevice(1);
      calls();
    }).join();
  }

  ncclUniqueId id{};
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  std::array<Rank, 2> ranks{};
};

TEST_F(NcclRule, ACollectiveWaitsForEveryRank) {
  sum(0);
  await(0);
  EXPECT_EQ(finish(ranks[0].stream), cudaErrorNotReady);
  as_second_rank([&] { sum(1); });
  EXPECT_EQ(finish(ranks[0].stream), cudaSuccess);
  EXPECT_EQ(first_of(ranks[0].values), 3);
}

TEST_F(NcclRule, RanksAgreeOnEachCollective) {
  sum(0);
  EXPECT_BREAKS_RULE(as_second_rank([&] { sum(1, 7); }), "the same collectives");
  const auto broadcast = [&] {
    ncclBroadcast(ranks[1].values, ranks[1].values, 8, ncclFloat, 0, ranks[1].comm,
                  ranks[1].stream);
  };
  EXPECT_BREAKS_RULE(as_second_rank(broadcast), "the same collectives");
  EXPECT_BREAKS_RULE(as_second_rank([&] { sum(1, 8, ncclMax); }), "sum or send floats");
}

TEST_F(NcclRule, EachRankHasItsOwnThreadAndDevice) {
  EXPECT_BREAKS_RULE(sum(1), "a communicator belongs");
  ncclComm_t third = nullptr;
  EXPECT_BREAKS_RULE(ncclCommInitRankConfig(&third, 2, id, 1, &config), "a device of its own");
  sum(0);
  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(sum(1), "a thread of its own");
}

TEST_F(NcclRule, ACommunicatorIsNonBlocking) {
  config.blocking = 1;
  ncclComm_t comm = nullptr;
  EXPECT_BREAKS_RULE(ncclCommInitRankConfig(&comm, 2, id, 0, &config), "non-blocking");
}

TEST_F(NcclRule, NothingFollowsACallInProgress) {
  sum(0);
  EXPECT_BREAKS_RULE(sum(0), "last call has ended");
  EXPECT_BREAKS_RULE(kernels::cuda::fill(1, 0, ranks[0].values, ranks[0].stream), "in progress");
}

TEST_F(NcclRule, NoThreadAllocatesWhileARankWaits) {
  float* spare = on_gpu();
  sum(0);
  EXPECT_BREAKS_RULE(as_second_rank([] { on_gpu(); }), "while ranks wait");
  EXPECT_BREAKS_RULE(cudaFree(spare), "while ranks wait");
}

}  // namespace
}  // namespace tic
