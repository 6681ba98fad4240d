#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/communicator.h"
#include "runtime/device.h"
#include "runtime/route.h"

// All that the program knows of GPUs. A plug-in implements it, so that the program itself needs no
// NVIDIA library.
namespace tic {

struct Problem {
  std::string cause;  // A clause: "this machine has no NVIDIA driver".
  std::string cure;   // A sentence, without its full stop.
};

class GpuUnavailable : public Error {
 public:
  explicit GpuUnavailable(Problem problem)
      : Error(ExitStatus::kFailed, problem.cause + ". " + problem.cure),
        problem_(std::make_shared<Problem>(std::move(problem))) {}

  const Problem& problem() const { return *problem_; }

 private:
  std::shared_ptr<const Problem> problem_;  // Copying an exception must not throw.
};

struct LibraryVersion {
  std::string name;
  std::string version;
};

struct GpuInfo {
  int index = 0;  // Among the visible ones.
  std::string name;
  std::string capability;  // "8.6".
  bool has_tf32_and_bfloat16 = false;
  std::string bus_id;
  size_t memory_bytes = 0;
  std::vector<int> peers;  // The GPUs whose memory it claims to reach directly.
};

inline std::string describe(const GpuInfo& gpu) {
  return fmt::format("GPU {} ({})", gpu.index, gpu.name);
}

struct GpuOptions {
  std::optional<Precision> precision{};  // Unset: bfloat16 if the GPU has it, and else float32.
  bool deterministic = false;
  bool graphs = true;   // Whether recorded work is replayed as a CUDA graph.
  bool streams = true;  // Whether a program forks.
  double stall_timeout_secs = 300;
  std::vector<std::string> excluded_engines{};  // By Engine::name.
  bool caches_plans = true;                     // Whether timed choices are kept between runs.
  int64_t max_convolved_values = INT32_MAX;     // In one call to cuDNN. Only tests lower it.
  int64_t max_attention_weights = 1 << 26;      // In memory at once. Likewise.
  // If set, called on the device's thread with a line for each convolution, once its engine is
  // chosen.
  std::function<void(const std::string&)> log_engine{};
};

// A GPU model to plan for, which need not be installed.
struct OfflineGpu {
  std::unique_ptr<Target> target;
  size_t memory_bytes;  // Available to a model.
};

// A worker's rank in the NCCL job that `id` names. All workers have the same number of devices.
struct LinkPlace {
  std::string id;
  int worker = 0;
  int workers = 1;
};

class GpuPlatform {
 public:
  virtual ~GpuPlatform() = default;

  virtual std::vector<LibraryVersion> libraries() const = 0;

  // These two throw GpuUnavailable. The list is never empty.
  virtual std::vector<GpuInfo> visible_gpus() const = 0;
  virtual std::unique_ptr<Device> open(const GpuInfo& gpu, const GpuOptions& options) const = 0;

  // A peer-to-peer route between two devices from `open`.
  virtual std::unique_ptr<Route> route(Device& from, Device& to, const TensorType& type) const = 0;

  // The target's kernels can be counted, but not run. This needs no GPU and no driver.
  virtual OfflineGpu find_offline_gpu(std::string_view name, const GpuOptions& options) const = 0;

  // NCCL's unique id. The chief makes it, and broadcasts it to the other workers.
  virtual std::string new_link_id() const = 0;

  // A communicator for each of this worker's devices from `open`. The devices can be used again
  // after a failure, once all the communicators are gone.
  virtual std::vector<std::unique_ptr<Communicator>> link(const std::vector<Device*>& devices,
                                                          const LinkPlace& place) const = 0;
};

// The plug-in's one symbol. C++ types cross the boundary, so it returns null unless it was built
// from the same headers as the caller, whose kInterfaceHash it is given.
constexpr const char* kGpuEntryPoint = "tic_gpu_platform";
using GpuEntryPoint = const GpuPlatform*(const char* interface_hash);

}  // namespace tic
