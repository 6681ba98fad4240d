#include <cmath>
#include <thread>

#include "kernels/cuda/basic.h"
#include "tests/backends/cuda/rules.h"

namespace tic {
namespace {

using kernels::cuda::fill;

TEST_F(DoubleRule, AMisspeltSettingIsNoSilentSuccess) {
  EXPECT_BREAKS_RULE(start_double("stals_after=1"), "settings");
  EXPECT_THROW(start_double("card=H10"), Error);
}

TEST_F(DoubleRule, AStreamBelongsToTheCurrentDevice) {
  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(fill(1, 0, on_gpu(), stream), "a stream belongs");
}

TEST_F(DoubleRule, ANewThreadStartsOnTheFirstDevice) {
  cudaSetDevice(1);
  cudaStream_t second = new_stream();
  EXPECT_BREAKS_RULE(std::thread([&] { fill(1, 0, on_gpu(), second); }).join(), "a stream belongs");
}

TEST_F(DoubleRule, TheDefaultStreamIsNotUsed) {
  EXPECT_BREAKS_RULE(fill(1, 0, on_gpu(), nullptr), "the default stream is not used");
  EXPECT_BREAKS_RULE(cudaStreamCreateWithFlags(&stream, cudaStreamDefault), "tied to the default");
}

TEST_F(DoubleRule, NoCallBlocks) {
  EXPECT_BREAKS_RULE(cudaMemcpy(on_gpu(), pinned(), 4, cudaMemcpyHostToDevice),
                     "without a deadline");
  EXPECT_BREAKS_RULE(cudaMemset(on_gpu(), 0, 4), "without a deadline");
  EXPECT_BREAKS_RULE(cudaStreamSynchronize(stream), "without a deadline");
  EXPECT_BREAKS_RULE(cudaEventSynchronize(new_event()), "without a deadline");
  EXPECT_BREAKS_RULE(cudaDeviceSynchronize(), "without a deadline");
}

TEST_F(DoubleRule, TheQueueDoesNotFill) {
  float* cell = on_gpu();
  for (int k = 0; k < 1024; ++k) fill(1, 0, cell, stream);
  EXPECT_BREAKS_RULE(fill(1, 0, cell, stream), "a launch blocks");
}

TEST_F(DoubleRule, NothingIsFreedUnderWork) {
  fill(1, 0, on_gpu(), stream);
  EXPECT_BREAKS_RULE(cudaFree(on_gpu()), "while its device has work");
  EXPECT_BREAKS_RULE(cudaFreeHost(pinned()), "while its device has work");
}

TEST_F(DoubleRule, OnlyAllocationsAreFreed) {
  EXPECT_BREAKS_RULE(cudaFree(on_gpu() + 1), "was allocated");
}

TEST_F(DoubleRule, AnEventIsRecordedOnItsOwnDeviceBeforeItIsAwaited) {
  cudaEvent_t event = new_event();
  EXPECT_BREAKS_RULE(cudaEventQuery(event), "recorded before");
  EXPECT_BREAKS_RULE(cudaStreamWaitEvent(stream, event), "recorded before");
  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(cudaEventRecord(event, new_stream()), "on its own device");
}

TEST_F(DoubleRule, KernelsGetOnlyLivePointersOfTheirOwnDevice) {
  float on_host = 0;
  EXPECT_BREAKS_RULE(fill(1, 0, &on_host, stream), "no host pointer");
  float* first = on_gpu();
  float* freed = on_gpu();
  cudaFree(freed);
  EXPECT_BREAKS_RULE(fill(1, 0, freed, stream), "not freed");
  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(fill(1, 0, first, new_stream()), "a pointer belongs");
}

TEST_F(DoubleRule, CopiesStayWithinPinnedAndDeviceMemory) {
  float pageable = 0;
  EXPECT_BREAKS_RULE(cudaMemcpyAsync(on_gpu(), &pageable, 4, cudaMemcpyHostToDevice, stream),
                     "pinned");
  EXPECT_BREAKS_RULE(cudaMemcpyAsync(&pageable, on_gpu(), 4, cudaMemcpyDeviceToHost, stream),
                     "pinned");
  EXPECT_BREAKS_RULE(cudaMemsetAsync(on_gpu(), 0, kBytes + 1, stream), "long enough");
}

TEST_F(DoubleRule, TheHostCannotFollowADevicePointer) {
  volatile float* cell = on_gpu();
  EXPECT_DEATH(*cell = 1, "");
}

TEST_F(DoubleRule, FreshMemoryIsNaN) { EXPECT_TRUE(std::isnan(first_of(on_gpu()))); }

TEST_F(DoubleRule, AResultThatIsReadEarlyIsWrong) {
  float* cell = on_gpu();
  float* result = pinned();
  fill(1, 7, cell, stream);
  cudaMemcpyAsync(result, cell, sizeof(float), cudaMemcpyDeviceToHost, stream);
  EXPECT_NE(*result, 7);
  EXPECT_EQ(finish(stream), cudaSuccess);
  EXPECT_EQ(*result, 7);
}

TEST_F(DoubleRule, AnUploadBufferThatIsReusedEarlySendsTheWrongValue) {
  float* cell = on_gpu();
  float* buffer = pinned();
  *buffer = 1;
  cudaMemcpyAsync(cell, buffer, sizeof(float), cudaMemcpyHostToDevice, stream);
  *buffer = 2;
  EXPECT_EQ(first_of(cell), 2);
}

TEST_F(DoubleRule, AnotherStreamsResultIsWrongWithoutAWait) {
  float* cell = on_gpu();
  cudaStream_t other = new_stream();
  cudaEvent_t filled = new_event();
  fill(1, 7, cell, other);
  cudaEventRecord(filled, other);
  EXPECT_NE(first_of(cell), 7);
  cudaStreamWaitEvent(stream, filled);
  EXPECT_EQ(first_of(cell), 7);
}

TEST_F(DoubleRule, AnEagerStreamOverwritesWhatItDoesNotWaitFor) {
  start_double("eager=1");
  stream = new_stream();
  float* cell = on_gpu();
  fill(1, 1, cell, stream);
  fill(1, 2, cell, new_stream());
  EXPECT_EQ(first_of(cell), 1);
}

TEST_F(DoubleRule, ACaptureRunsNothingAndKeepsItsArguments) {
  float* cell = on_gpu();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  fill(1, 7, cell, stream);
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  cudaGraphDestroy(graph);
  EXPECT_TRUE(std::isnan(first_of(cell)));
  cudaGraphLaunch(executable, stream);
  EXPECT_EQ(first_of(cell), 7);

  cudaSetDevice(1);
  EXPECT_BREAKS_RULE(cudaGraphLaunch(executable, new_stream()), "captured on");
}

TEST_F(DoubleRule, ACaptureHoldsNothingButWork) {
  EXPECT_BREAKS_RULE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "other threads");
  cudaEvent_t event = new_event();
  cudaEventRecord(event, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  EXPECT_BREAKS_RULE(on_gpu(), "freed during a capture");
  EXPECT_BREAKS_RULE(cudaEventQuery(event), "awaited during a capture");
  EXPECT_BREAKS_RULE(cudaStreamWaitEvent(stream, event), "nothing outside it");
  EXPECT_BREAKS_RULE(cudaStreamBeginCapture(new_stream(), cudaStreamCaptureModeThreadLocal),
                     "do not nest");
  cudaGraph_t graph = nullptr;
  EXPECT_BREAKS_RULE(std::thread([&] { cudaStreamEndCapture(stream, &graph); }).join(),
                     "on its own thread");
  cudaStreamEndCapture(stream, &graph);
  cudaGraphDestroy(graph);
}

class ForkedCapture : public DoubleRule {
 protected:
  // Draws the side stream into a capture, and then has the main one write 1 to the cell.
  void fork(std::string_view settings = "") {
    start_double(settings);
    stream = new_stream();
    side = new_stream();
    event = new_event();
    cell = on_gpu();
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    wait(side, stream);
    fill(1, 1, cell, stream);
  }

  void wait(cudaStream_t waiting, cudaStream_t awaited) const {
    cudaEventRecord(event, awaited);
    cudaStreamWaitEvent(waiting, event);
  }

  float join_and_replay() const {
    wait(stream, side);
    cudaGraph_t graph = nullptr;
    cuda::check(cudaStreamEndCapture(stream, &graph));
    cudaGraphExec_t executable = nullptr;
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(executable, stream);
    return first_of(cell);
  }

  cudaStream_t side = nullptr;
  cudaEvent_t event = nullptr;
  float* cell = nullptr;
};

TEST_F(ForkedCapture, RunsItsStreamsInEitherOrderUnlessOneWaits) {
  const auto last_write = [&](std::string_view settings, bool waits) {
    fork(settings);
    if (waits) wait(side, stream);
    fill(1, 2, cell, side);
    return join_and_replay();
  };
  EXPECT_EQ(last_write("eager=0", false), 2);
  EXPECT_EQ(last_write("eager=1", false), 1);
  EXPECT_EQ(last_write("eager=0", true), 2);
  EXPECT_EQ(last_write("eager=1", true), 2);
}

TEST_F(ForkedCapture, FailsUnlessItIsJoined) {
  fork();
  fill(1, 2, cell, side);
  cudaGraph_t graph = nullptr;
  EXPECT_BREAKS_RULE(cudaStreamEndCapture(side, &graph), "own thread and stream");
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureUnjoined);
}

TEST_F(ForkedCapture, LeavesItsEventsUnusableUntilTheyAreRecordedAgain) {
  fork();
  join_and_replay();
  EXPECT_BREAKS_RULE(cudaEventQuery(event), "only within its capture");
  EXPECT_BREAKS_RULE(cudaStreamWaitEvent(stream, event), "only within its capture");
  cudaEventRecord(event, stream);
  EXPECT_EQ(cudaEventQuery(event), cudaSuccess);
}

TEST_F(DoubleRule, MemoryIsPinnedForAllDevices) {
  void* memory = nullptr;
  EXPECT_BREAKS_RULE(cudaHostAlloc(&memory, kBytes, cudaHostAllocDefault), "for all devices");
}

TEST_F(DoubleRule, OnlyTimedEventsGiveATime) {
  cudaEvent_t untimed = new_event();
  cudaEventRecord(untimed, stream);
  float milliseconds = 0;
  EXPECT_BREAKS_RULE(cudaEventElapsedTime(&milliseconds, untimed, untimed), "only timed events");
}

}  // namespace
}  // namespace tic
