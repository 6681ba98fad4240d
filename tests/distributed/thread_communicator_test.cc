#include "distributed/thread_communicator.h"

#include "base/process/thread_team.h"
#include "tests/support/matchers.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class ThreadCommunicators : public testing::TestWithParam<int> {
 protected:
  Tensors tensor_for_each_rank(int64_t count) const {
    Tensors tensors(size);
    for (int rank = 0; rank < size; ++rank) tensors[rank] = random_floats({count}, rank);
    return tensors;
  }

  const int size = GetParam();
  const std::vector<std::unique_ptr<Communicator>> ranks = make_thread_communicators(size);
  ThreadTeam team{size, [this] { ranks[0]->abort(); }};
};

INSTANTIATE_TEST_SUITE_P(Sizes, ThreadCommunicators, testing::Values(1, 2, 5));

TEST_P(ThreadCommunicators, GiveEveryRankTheSumInRankOrder) {
  for (const int64_t count : {1, 3, 50001}) {
    const Tensors tensors = tensor_for_each_rank(count);
    std::vector<float> sum(count);
    for (const Tensor& tensor : tensors) {
      for (int64_t i = 0; i < count; ++i) sum[i] += tensor.values<float>()[i];
    }
    team.run([&](int rank) { ranks[rank]->all_reduce(tensors[rank]); });
    for (const Tensor& tensor : tensors) EXPECT_EQ(floats_of(tensor), sum);
  }
}

TEST_P(ThreadCommunicators, BroadcastRankZero) {
  const Tensors tensors = tensor_for_each_rank(100);
  const std::vector<float> first = floats_of(tensors[0]);
  team.run([&](int rank) { ranks[rank]->broadcast(tensors[rank]); });
  for (const Tensor& tensor : tensors) EXPECT_EQ(floats_of(tensor), first);
}

TEST_P(ThreadCommunicators, ReportTheRankThatFailedInsteadOfWaitingForIt) {
  const Tensors tensors = tensor_for_each_rank(100);
  const auto last_rank_fails = [&](int rank) {
    if (rank == size - 1) fail("the real cause");
    ranks[rank]->all_reduce(tensors[rank]);
  };
  EXPECT_THAT([&] { team.run(last_rank_fails); }, fails_with("the real cause"));
}

}  // namespace
}  // namespace tic
