#include "commands/devices.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "backends/cpu/cpu_device.h"
#include "base/log.h"
#include "base/text.h"
#include "collectives/thread_communicator.h"
#include "commands/gpu_links.h"
#include "commands/gpu_plugin.h"

namespace tic {
namespace {

struct OpenGpus {
  const GpuPlatform* platform;
  std::vector<CloneSite> sites;  // With no communicators yet.
  size_t untried;
};

[[noreturn]] void fail_too_few(int clones, size_t gpus, std::string_view kind) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  fail("--num_clones={} needs {} GPUs, but only {} {} {}{}. Use --num_clones={}", clones, clones,
       gpus, gpus == 1 ? "is" : "are", kind,
       visible != nullptr ? fmt::format(" (CUDA_VISIBLE_DEVICES is \"{}\")", visible) : "", gpus);
}

// The first usable ones, so that an old card that only drives a screen is passed over.
OpenGpus open_gpus(const DeviceOptions& options) {
  const GpuPlatform& platform = open_gpu_platform();
  const std::vector<GpuInfo> visible = platform.visible_gpus();
  std::vector<CloneSite> sites;
  std::vector<Problem> problems;
  GpuOptions wanted = gpu_options(options);
  for (const GpuInfo& gpu : visible) {
    try {
      if (sites.size() == options.clones) break;
      sites.push_back({platform.open(gpu, wanted)});
      wanted.precision = sites.front().device->precision();  // All clones compute alike.
    } catch (const GpuUnavailable& unavailable) {
      problems.push_back(unavailable.problem());
    }
  }
  if (sites.empty()) throw GpuUnavailable(problems.front());
  for (const auto& [cause, cure] : problems)
    log_warning("Leaving a GPU out, as {}. {}", cause, cure);
  if (sites.size() < options.clones) {
    fail_too_few(options.clones, sites.size(), problems.empty() ? "visible" : "usable");
  }
  const size_t untried = visible.size() - sites.size() - problems.size();
  return {&platform, std::move(sites), untried};
}

bool needs_a_gpu(std::optional<Precision> precision) {
  return precision && precision != Precision::kFloat32;
}

// Nothing if the CPU is to be used. Whoever asked for GPUs never gets it in silence.
std::optional<OpenGpus> choose_gpus(const DeviceOptions& options) {
  if (options.clone_on_cpu == true) return std::nullopt;
  try {
    return open_gpus(options);
  } catch (const GpuUnavailable& unavailable) {
    const auto& [cause, cure] = unavailable.problem();
    if (options.clone_on_cpu == false) {
      fail("--clone_on_cpu=False asks for a GPU, but {}. {}. Or use --clone_on_cpu=True", cause,
           cure);
    }
    if (needs_a_gpu(options.precision)) {
      fail(
          "--precision={} needs a GPU that has it, but {}. {}. --precision=auto takes what there "
          "is",
          name_of(*options.precision), cause, cure);
    }
    if (options.clones > 1) {
      fail(
          "--num_clones={0} asks for {0} GPUs, but {1}. {2}. Or add --clone_on_cpu=True to share "
          "the CPU",
          options.clones, cause, cure);
    }
    log_warning("Running on the CPU, as {}. {}. --clone_on_cpu=True silences this", cause, cure);
    return std::nullopt;
  }
}

std::vector<CloneSite> share_cpu(const DeviceOptions& options) {
  if (needs_a_gpu(options.precision)) {
    fail("--precision={} is for GPUs, and the CPU computes in fp32 alone. Use --precision=auto",
         name_of(*options.precision));
  }
  const int threads_each = std::max(*options.threads / options.clones, 1);
  std::vector<CloneSite> sites;
  for (auto& communicator : make_thread_communicators(options.clones)) {
    sites.push_back({std::make_unique<CpuDevice>(threads_each), std::move(communicator)});
  }
  return sites;
}

}  // namespace

GpuOptions gpu_options(const DeviceOptions& options) {
  return {options.precision, options.deterministic, options.cuda_graphs,
          options.stall_timeout_secs};
}

std::vector<CloneSite> open_devices(const DeviceOptions& options) {
  std::optional<OpenGpus> gpus = choose_gpus(options);
  if (!gpus) return share_cpu(options);
  link_gpus(*gpus->platform, gpus->sites, options.stall_timeout_secs);
  if (gpus->untried > 0) {
    log_info("{} will stay idle. --num_clones={} trains on all", count_of(gpus->untried, "GPU"),
             options.clones + gpus->untried);
  }
  return std::move(gpus->sites);
}

std::unique_ptr<Device> open_device(const DeviceOptions& options) {
  std::optional<OpenGpus> gpus = choose_gpus(options);
  return std::move((gpus ? std::move(gpus->sites) : share_cpu(options)).front().device);
}

void log_placement(const DeviceOptions& options,
                   const std::function<std::vector<std::string>()>& make_lines) {
  if (!options.log_placement) return;
  log_info("input/Read, decode and resize: CPU");
  for (const std::string& line : make_lines()) log_info("{}", line);
}

}  // namespace tic
