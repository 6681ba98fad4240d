#include "run/options/worker_flags.h"
#include "tests/support/matchers.h"
#include "tests/support/program.h"

namespace tic {
namespace {

constexpr Launch kThirdOfFour{.workers = 4, .rank = 2, .launcher = "mpirun"};

auto checking(const ReplicaOptions& options, const Launch& launch = kThirdOfFour) {
  return [=] { check_replicas(options, launch); };
}

TEST(Replicas, AreAcceptedWhereTheyDescribeTheJob) {
  EXPECT_NO_THROW(checking({})());
  EXPECT_NO_THROW(checking({4, 2, 0, true, 4})());
  EXPECT_NO_THROW(checking({.replicas_to_aggregate = 1})());
  EXPECT_NO_THROW(checking({1, 0, 0, false, 1}, Launch())());  // Slim's defaults.
}

TEST(Replicas, AreRefusedWhereTheyDoNot) {
  EXPECT_THAT(checking({.worker_replicas = 2}),
              fails_with("--worker_replicas=2", "mpirun started 4 workers"));
  EXPECT_THAT(checking({.worker_replicas = 2}, Launch()),
              fails_with("no launcher", "mpirun -np 2"));
  EXPECT_THAT(checking({.task = 0}), fails_with("--task=0", "this is worker 2"));
  EXPECT_THAT(checking({.num_ps_tasks = 1}), fails_with("parameter servers"));
  EXPECT_THAT(checking({.sync_replicas = false}), fails_with("asynchronous"));
  for (const int aggregated : {1, 3, 5}) {
    EXPECT_THAT(checking({.sync_replicas = true, .replicas_to_aggregate = aggregated}),
                fails_with("Use --replicas_to_aggregate=4"));
  }
}

using Master = ProgramTest;

TEST_F(Master, IsRefusedWithTheMpirunLineThatWasMeant) {
  const Outcome outcome =
      run({"--master=grpc://node-a:2222", "--worker_replicas=4", "--task=1", "--num_ps_tasks=1",
           "--model_name=lenet", "--train_dir=Al's $(runs)", "--sync_replicas"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.log,
              has_all("mpirun -np 4 --host node-a,...,HOST_4 train_image_classifier train "
                      R"(--model_name=lenet --train_dir='Al'\''s $(runs)' --sync_replicas=true)"
                      "\n"));
  EXPECT_THAT(run({"eval", "--master=node-a:2222", "--checkpoint_path=run"}).log,
              has_all("mpirun -np 1 --host node-a train_image_classifier eval --checkpoint_path"));
}

}  // namespace
}  // namespace tic
