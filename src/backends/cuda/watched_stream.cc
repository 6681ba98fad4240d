#include "backends/cuda/watched_stream.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "backends/cuda/errors.h"
#include "base/stopwatch.h"
#include "kernels/cuda/launch.h"
#include "runtime/failure.h"

namespace tic::cuda {
namespace {

// A launch blocks, with no timeout, once about a thousand are queued. So the host stays at most
// twice this many ops and waits ahead of each stream.
constexpr int64_t kOpsBetweenThrottles = 128;

// Ordinary waits are shorter, and so never query the other GPUs.
constexpr double kSecsBeforeCheckingPeers = 1;

}  // namespace

bool poll(double seconds, const std::function<bool()>& is_done) {
  // Short waits spin. Long ones leave the core to the threads that decode pictures.
  constexpr double kSpinSecs = 200e-6;
  constexpr std::chrono::microseconds kSleep{50};
  // A longer gap means that the process was suspended, so it does not count towards the timeout.
  constexpr double kMaxGapSecs = 0.25;

  Stopwatch gap;
  for (double waited = 0; !is_done();) {
    if (waited > seconds) return false;
    if (waited < kSpinSecs) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(kSleep);
    }
    waited += std::min(gap.seconds(), kMaxGapSecs);
    gap.restart();
  }
  return true;
}

WatchedStream::WatchedStream(int gpu, std::string gpu_name, double timeout_secs)
    : gpu_(gpu), gpu_name_(std::move(gpu_name)), timeout_secs_(timeout_secs) {
  new_kernel_stream();
  end_ = new_event();
  timers_ = {new_event(cudaEventDefault), new_event(cudaEventDefault)};
}

WatchedStream::~WatchedStream() {
  release([&] {
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
    for (cudaStream_t side : side_streams_) cudaStreamDestroy(side);
    for (const Lane& lane : lanes_) cudaStreamDestroy(lane.stream);
  });
}

void WatchedStream::attempt(std::string_view what, const std::function<void()>& calls) const {
  const auto failure = [&](std::string_view why) {
    return DeviceFailure(ExitStatus::kFailed,
                         fmt::format("{} failed in {}: {}", gpu_name_, what, why));
  };
  try {
    check(cudaSetDevice(gpu_));
    calls();
  } catch (const LibraryError& error) {
    throw failure(error.what());
  } catch (const kernels::cuda::LaunchFailure& error) {
    throw failure(reason(error.status));
  }
}

void WatchedStream::submit(std::string_view what, const std::function<void()>& calls) {
  attempt(what, calls);
  latest_ = what;
  throttle();
}

void WatchedStream::submit_wait(cudaEvent_t event) {
  stream_wait_event(event, handle());
  throttle();
}

void WatchedStream::wait_for_other_streams() {
  for (const Lane& other : lanes_) {
    if (other.stream == handle()) continue;
    record(end_, other.stream);
    submit_wait(end_);
  }
}

void WatchedStream::throttle() {
  Lane& lane = lanes_[selected_];
  if (is_capturing_ || ++lane.submissions % kOpsBetweenThrottles != 0) return;
  std::swap(lane.throttle_events[0], lane.throttle_events[1]);
  record(lane.throttle_events[1]);
  synchronize(lane.throttle_events[0]);
}

cudaStream_t WatchedStream::new_kernel_stream() {
  cudaStream_t stream = nullptr;
  attempt("start-up", [&] { check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); });
  lanes_.push_back({stream});
  lanes_.back().throttle_events = {new_event(), new_event()};
  return stream;
}

cudaStream_t WatchedStream::new_side_stream() {
  cudaStream_t side = nullptr;
  attempt("start-up", [&] {
    // With a lower priority, its kernels would queue behind the blocks of those that they should
    // overlap.
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    check(cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, greatest));
  });
  return side_streams_.emplace_back(side);
}

cudaEvent_t WatchedStream::new_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  attempt("start-up", [&] { check(cudaEventCreateWithFlags(&event, flags)); });
  record(events_.emplace_back(event));
  return event;
}

void WatchedStream::record(cudaEvent_t event, cudaStream_t on) const {
  attempt(latest_, [&] { check(cudaEventRecord(event, on)); });
}

void WatchedStream::stream_wait_event(cudaEvent_t event, cudaStream_t waiting) const {
  attempt(latest_, [&] { check(cudaStreamWaitEvent(waiting, event, cudaEventWaitDefault)); });
}

void WatchedStream::synchronize(cudaEvent_t event) {
  if (reaches(event, timeout_secs_)) return;
  const std::shared_ptr<const Peers> peers = peers_.lock();
  const std::string cause = peers ? peers->describe_stall() : "";
  fail_stalled(cause.empty() ? fmt::format("{} did not finish {}", gpu_name_, latest_) : cause);
}

void WatchedStream::synchronize() {
  record(end_);
  synchronize(end_);
}

float WatchedStream::milliseconds_of(const std::function<void()>& work) {
  record(timers_[0]);
  work();
  record(timers_[1]);
  synchronize(timers_[1]);
  float milliseconds = 0;
  attempt(latest_, [&] { check(cudaEventElapsedTime(&milliseconds, timers_[0], timers_[1])); });
  return milliseconds;
}

float WatchedStream::milliseconds_in_graph(const std::function<void()>& work) {
  cudaGraphExec_t graph = capture(work);
  // The first launch uploads the graph, and keeps the GPU busy while the host makes the second.
  launch(graph);
  const float milliseconds = milliseconds_of([&] { launch(graph); });
  release([&] { cudaGraphExecDestroy(graph); });
  return milliseconds;
}

// A GPU that has failed is not busy. The next wait reports it.
bool WatchedStream::is_busy() {
  cudaError_t status = cudaSuccess;
  attempt(latest_, [&] { status = cudaStreamQuery(handle()); });
  return status == cudaErrorNotReady;
}

cudaGraphExec_t WatchedStream::capture(const std::function<void()>& work) {
  constexpr const char* kName = "recording a CUDA graph, which --nocuda_graphs does without";
  // In any other mode, calls from the other clones' threads could invalidate the capture.
  attempt(kName,
          [&] { check(cudaStreamBeginCapture(handle(), cudaStreamCaptureModeThreadLocal)); });
  std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> captured(nullptr, cudaGraphDestroy);
  const auto end = [&] {
    is_capturing_ = false;
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(handle(), &graph);
    captured.reset(graph);
    return status;
  };
  is_capturing_ = true;
  try {
    work();
  } catch (const DeviceFailure& failure) {
    end();
    throw DeviceFailure(failure.status(), fmt::format("{}, while {}", failure.what(), kName));
  } catch (const LibraryError&) {
    end();
    throw;
  }
  cudaGraphExec_t executable = nullptr;
  attempt(kName, [&] {
    check(end());
    check(cudaGraphInstantiateWithFlags(&executable, captured.get(), /*flags=*/0));
  });
  return executable;
}

void WatchedStream::launch(cudaGraphExec_t graph) {
  submit("a CUDA graph", [&] { check(cudaGraphLaunch(graph, handle())); });
}

void WatchedStream::release(const std::function<void()>& calls) noexcept {
  constexpr double kTimeoutSecs = 2;
  try {
    if (!last_wait_succeeded_) return;
    if (const auto peers = peers_.lock()) peers->check(gpu_);
    const auto join = [&](cudaStream_t other) {
      record(end_, other);
      stream_wait_event(end_, handle());
    };
    for (cudaStream_t side : side_streams_) join(side);
    for (const Lane& lane : lanes_) {
      if (lane.stream != handle()) join(lane.stream);
    }
    record(end_);
    if (reaches(end_, kTimeoutSecs)) calls();
  } catch (const std::exception&) {
    last_wait_succeeded_ = false;  // The GPU's user got the same failure, and reports it.
  }
}

void WatchedStream::fail_stalled(std::string_view what_did_not_happen) const {
  throw DeviceFailure(ExitStatus::kStalled, fmt::format("{} within {:g} s (--stall_timeout_secs)",
                                                        what_did_not_happen, timeout_secs_));
}

bool WatchedStream::reaches(cudaEvent_t event, double seconds) {
  const std::shared_ptr<const Peers> peers = peers_.lock();
  const Stopwatch waited;
  const auto is_reached = [&] {
    const cudaError_t status = cudaEventQuery(event);
    if (status == cudaSuccess) return true;
    if (status != cudaErrorNotReady) check(status);
    if (peers) peers->check(gpu_);
    if (peers && waited.seconds() > kSecsBeforeCheckingPeers) peers->check_all();
    return false;
  };
  last_wait_succeeded_ = false;
  attempt(latest_, [&] { last_wait_succeeded_ = poll(seconds, is_reached); });
  return last_wait_succeeded_;
}

}  // namespace tic::cuda
