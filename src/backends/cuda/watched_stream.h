#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tic::cuda {

// Polls until `is_done`, or for `seconds`. Returns false on a timeout.
[[nodiscard]] bool poll(double seconds, const std::function<bool()>& is_done);

// The other GPUs, on which a stream's work may be waiting.
class Peers {
 public:
  virtual ~Peers() = default;

  // Throws if waiting on this GPU has become pointless.
  virtual void check(int gpu) const = 0;

  // Throws if any of them has failed. The failed GPU's own thread may be idle, and so never notice.
  virtual void check_all() const = 0;

  // A clause that names the GPUs that block the others, or nothing.
  virtual std::string describe_stall() const = 0;
};

// A GPU's streams: the main one, any others for kernels, and side streams for copies and
// collectives. Work goes to the selected stream for kernels. Every wait has a timeout, and every
// failure names the GPU and the work. Each method makes the GPU current for its thread.
class WatchedStream {
 public:
  WatchedStream(int gpu, std::string gpu_name, double timeout_secs);
  ~WatchedStream();
  WatchedStream(const WatchedStream&) = delete;
  WatchedStream& operator=(const WatchedStream&) = delete;

  int gpu() const { return gpu_; }
  const std::string& gpu_name() const { return gpu_name_; }
  cudaStream_t handle() const { return lanes_[selected_].stream; }
  int selected() const { return selected_; }  // The main stream is 0.
  void select(int index) noexcept { selected_ = index; }
  const std::string& latest() const { return latest_; }  // What was submitted last.
  double timeout_secs() const { return timeout_secs_; }
  void set_timeout_secs(double seconds) { timeout_secs_ = seconds; }
  void set_peers(std::weak_ptr<const Peers> peers) { peers_ = std::move(peers); }

  // For calls to the libraries. `what` completes "GPU 0 failed in ...".
  void attempt(std::string_view what, const std::function<void()>& calls) const;
  // For calls that put work on the stream.
  void submit(std::string_view what, const std::function<void()>& calls);
  void submit_wait(cudaEvent_t event);
  void wait_for_other_streams();  // Those for kernels. The host does not wait.

  // These three live as long as the stream. The event is recorded once already.
  cudaStream_t new_kernel_stream();
  cudaStream_t new_side_stream();
  cudaEvent_t new_event(unsigned flags = cudaEventDisableTiming);

  void record(cudaEvent_t event) const { record(event, handle()); }
  void record(cudaEvent_t event, cudaStream_t on) const;
  void stream_wait_event(cudaEvent_t event, cudaStream_t waiting) const;

  // These block the host.
  void synchronize(cudaEvent_t event);
  void synchronize();
  float milliseconds_of(const std::function<void()>& work);
  // The work is captured and replayed, so the host's time to launch it does not count.
  float milliseconds_in_graph(const std::function<void()>& work);

  bool is_busy();

  // What the work submits goes into the graph instead. The caller owns it.
  cudaGraphExec_t capture(const std::function<void()>& work);
  void launch(cudaGraphExec_t graph);

  // Calls such as cudaFree wait for the GPU with no timeout. So they are made only once the GPU is
  // idle, and skipped after a failure, when the process is about to end.
  void release(const std::function<void()>& calls) noexcept;

  [[noreturn]] void fail_stalled(std::string_view what_did_not_happen) const;

 private:
  // A stream for kernels.
  struct Lane {
    cudaStream_t stream = nullptr;
    std::array<cudaEvent_t, 2> throttle_events{};
    int64_t submissions = 0;
  };

  void throttle();
  bool reaches(cudaEvent_t event, double seconds);

  int gpu_;
  std::string gpu_name_;
  double timeout_secs_;
  std::weak_ptr<const Peers> peers_;
  std::vector<Lane> lanes_;
  int selected_ = 0;
  std::vector<cudaStream_t> side_streams_;
  std::vector<cudaEvent_t> events_;
  cudaEvent_t end_ = nullptr;
  std::array<cudaEvent_t, 2> timers_{};
  bool is_capturing_ = false;
  std::string latest_ = "start-up";
  bool last_wait_succeeded_ = true;
};

// Owns a resource on the stream's GPU. It keeps the stream alive, since `release` needs the stream.
template <typename T, typename Destroy>
std::shared_ptr<T> own(const std::shared_ptr<WatchedStream>& stream, T* made, Destroy destroy) {
  return {made, [stream, destroy](T* old) { stream->release([&] { destroy(old); }); }};
}

}  // namespace tic::cuda
