#include "tests/support/mishaps.h"

#include <csignal>

#include "tests/distributed/mpirun.h"

namespace tic {
namespace {

class LargeWorkersMishap : public MishapTest {
 protected:
  // Long enough for a start under a sanitizer, on a machine that is busy with other tests.
  static Words endless() { return tiny(kEndless) + Words{"--stall_timeout_secs=8"}; }

  static Worker with_disk_fault(const std::string& fault) {
    return {.words = endless(),
            .environment = {"LD_PRELOAD=" TIC_FAULTY_DISK, "TIC_DISK_FAULT=" + fault}};
  }

  // Goes on from the latest checkpoint, and must then have the bits of a job that nothing befell.
  void expect_to_resume(int workers) const {
    const Words words = tiny(saved_step() + 2);
    EXPECT_EQ(Job(folder, workers, words).wait().status, 0);
    EXPECT_EQ(Job(folder, workers, words + Words{"--train_dir=unbroken"}).wait().status, 0);
    EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("unbroken"));
    EXPECT_EQ(losses(), losses("unbroken"));
  }
};

TEST_F(LargeWorkersMishap, ASignalToAnyWorkerGivesOneCheckpoint) {
  for (const int rank : {2, 0}) {
    const size_t earlier = rank == 2 ? 0 : 1;
    Job job(folder, 3, tiny(kEndless));
    job.wait_for_log("global step", 2);
    job.send_to(rank, SIGTERM);
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 128 + SIGTERM);
    EXPECT_THAT(outcome.log, has_all(fmt::format("after step {}, on signal 15", saved_step())));
    EXPECT_EQ(checkpoint_names().size(), earlier + 1);
  }
  expect_to_resume(3);
}

TEST_F(LargeWorkersMishap, Usr1ToAnyWorkerSavesAndGoesOn) {
  Job job(folder, 2, tiny(kEndless));
  job.wait_for_log("global step");
  job.send_to(1, SIGUSR1);
  job.wait_for_log("Saved run/model.ckpt-");
  job.wait_for_log(fmt::format("global step {}:", saved_step() + 2));
  job.send_to(1, SIGKILL);
  // Under Open MPI 5, the other worker may notice before the launcher does.
  EXPECT_THAT(job.wait().log,
              testing::AnyOf(has_all("rank 1 ", "signal 9"), has_all("Socket closed")));
  EXPECT_EQ(checkpoint_names().size(), 1);
  expect_to_resume(2);
}

TEST_F(LargeWorkersMishap, AllStopWhenTheTimeIsUp) {
  const Outcome outcome = Job(folder, 2, tiny(kEndless) + Words{"--max_train_secs=1e-6"}).wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(saved_step(), 1);
}

class FrozenWorker : public LargeWorkersMishap, public testing::WithParamInterface<int> {};

INSTANTIATE_TEST_SUITE_P(LargeChief, FrozenWorker, testing::Values(0));
INSTANTIATE_TEST_SUITE_P(SlowOther, FrozenWorker, testing::Values(2));

TEST_P(FrozenWorker, IsNamedAndEndsTheJob) {
  Job job(folder, 3, endless());
  job.wait_for_log("global step");
  job.send_to(GetParam(), SIGSTOP);
  const Outcome outcome = job.wait();
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.log, has_all(worker_here(GetParam()) + " is dead, frozen or cut off"));
}

TEST_F(LargeWorkersMishap, SlowInputThatHangsOnOneWorkerIsNamedAndCostsNoStep) {
  Job job(folder, {{endless()}, with_disk_fault("hang pread .tfrecord")});
  job.wait_for_log("global step", 2);
  begin_trouble();
  const Outcome outcome = job.wait();
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.log, has_all(worker_here(1) + ": stalled", "mnist_train.tfrecord"));
  EXPECT_EQ(losses().size(), saved_step());
  expect_to_resume(2);
}

TEST_F(LargeWorkersMishap, InputThatFailsOnOneWorkerIsNamedAndCostsNoStep) {
  Job job(folder, {{endless()}, with_disk_fault("fail pread .tfrecord 5")});
  job.wait_for_log("global step", 2);
  begin_trouble();
  const Outcome outcome = job.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("error: " + worker_here(1) + ": ", "mnist_train.tfrecord"));
  EXPECT_EQ(losses().size(), saved_step());
}

class LargeWorkersValidation : public LargeWorkersMishap {
 protected:
  // The disk of one of three workers goes wrong for the validation pictures alone.
  Outcome with_fault_on(int rank, const std::string& fault) const {
    write_photos("photos/train", 8);
    write_photos("photos/val", 8);
    const Words photos = {"--dataset_dir=photos", "--eval_every_n_steps=3"};
    std::vector<Worker> workers(3, {endless()});
    workers[rank] = with_disk_fault(fault);
    for (Worker& worker : workers) worker.words = worker.words + photos;
    Job job(folder, workers);
    job.wait_for_log("global step");
    begin_trouble();
    return job.wait();
  }

  void expect_to_have_saved_for_a_validation() const {
    EXPECT_EQ(saved_step() % 3, 0);
    EXPECT_EQ(losses().size(), saved_step());
  }
};

TEST_F(LargeWorkersValidation, InputThatFailsOnAnyWorkerCostsNoStep) {
  for (const int rank : {2, 0}) {
    end_trouble();
    fs::remove_all(folder / "run");
    const Outcome outcome = with_fault_on(rank, "fail pread /val/ 5");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, has_all("error: " + worker_here(rank) + ": validating step", "val/"));
    expect_to_have_saved_for_a_validation();
  }
}

TEST_F(LargeWorkersValidation, SlowInputThatHangsOnOneWorkerCostsNoStep) {
  const Outcome outcome = with_fault_on(1, "hang pread /val/");
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.log, has_all(worker_here(1) + ": stalled", "val/"));
  expect_to_have_saved_for_a_validation();
}

TEST_F(LargeWorkersMishap, DivergenceEndsThemAll) {
  const Outcome outcome = Job(folder, 2, tiny(kEndless) + Words{"--learning_rate=1e30"}).wait();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.log, has_all("not finite"));
}

}  // namespace
}  // namespace tic
