#include "backends/devices.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "backends/cpu/cpu_device.h"
#include "backends/gpu_links.h"
#include "backends/gpu_plugin.h"
#include "base/log.h"
#include "base/text.h"
#include "distributed/agreement.h"
#include "distributed/collectives.h"
#include "distributed/worker_communicator.h"

namespace tic {
namespace {

using BusIds = std::vector<std::string>;

struct OpenGpus {
  const GpuPlatform* platform;
  std::vector<CloneSite> sites;  // With no communicators yet.
  size_t untried;
  BusIds bus_ids;
};

std::string note_on_visible_gpus() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr ? fmt::format(" (CUDA_VISIBLE_DEVICES is \"{}\")", visible) : "";
}

// The flags that decide how many GPUs are needed.
std::string count_flags(const DeviceOptions& options) {
  std::string flags = fmt::format("--num_clones={}", options.clones);
  if (options.devices_per_clone > 1)
    flags += fmt::format(" with --devices_per_clone={}", options.devices_per_clone);
  return flags;
}

[[noreturn]] void fail_too_few(const DeviceOptions& options, size_t gpus, std::string_view kind) {
  const size_t clones = gpus / options.devices_per_clone;
  fail("{} needs {} GPUs, but only {} {} {}{}. {}", count_flags(options), options.devices(), gpus,
       gpus == 1 ? "is" : "are", kind, note_on_visible_gpus(),
       clones > 0 ? fmt::format("Use --num_clones={}", clones) : "Split the network across fewer");
}

std::vector<GpuInfo> gpus_left(const GpuPlatform& platform, const BusIds& taken,
                               const DeviceOptions& options) {
  std::vector<GpuInfo> gpus = platform.visible_gpus();
  const size_t visible = gpus.size();
  std::erase_if(gpus,
                [&](const GpuInfo& gpu) { return std::ranges::count(taken, gpu.bus_id) > 0; });
  if (gpus.size() < visible && gpus.size() < options.devices()) {
    fail(
        "{} needs {} for each worker, but other workers on this machine have taken {} "
        "of the {} visible{}. Start fewer workers on it, or lower --num_clones",
        count_flags(options), count_of(options.devices(), "GPU"), visible - gpus.size(), visible,
        note_on_visible_gpus());
  }
  return gpus;
}

// The first usable ones, so that an old GPU that only drives a screen is skipped.
OpenGpus open_gpus(const DeviceOptions& options, const BusIds& taken) {
  const GpuPlatform& platform = open_gpu_platform();
  const std::vector<GpuInfo> visible = gpus_left(platform, taken, options);
  std::vector<CloneSite> sites;
  BusIds bus_ids;
  std::vector<Problem> problems;
  GpuOptions wanted = gpu_options(options);
  for (const GpuInfo& gpu : visible) {
    try {
      if (sites.size() == options.devices()) break;
      sites.push_back({platform.open(gpu, wanted)});
      bus_ids.push_back(gpu.bus_id);
      wanted.precision = sites.front().device->precision();  // All clones compute alike.
    } catch (const GpuUnavailable& unavailable) {
      problems.push_back(unavailable.problem());
    }
  }
  if (sites.empty()) throw GpuUnavailable(problems.front());
  for (const auto& [cause, cure] : problems)
    log_warning("Leaving a GPU out, as {}. {}", cause, cure);
  if (sites.size() < options.devices()) {
    fail_too_few(options, sites.size(), problems.empty() ? "visible" : "usable");
  }
  const size_t untried = visible.size() - sites.size() - problems.size();
  return {&platform, std::move(sites), untried, std::move(bus_ids)};
}

bool has_a_gpu() {
  try {
    return !open_gpu_platform().visible_gpus().empty();
  } catch (const GpuUnavailable&) {
    return false;
  }
}

// The CPU has bf16 too, but whoever has a GPU means that.
bool needs_a_gpu(std::optional<Precision> precision) {
  return precision == Precision::kTf32 || (precision == Precision::kBfloat16 && has_a_gpu());
}

// Nothing if the CPU is to be used. An explicit request for GPUs never falls back to the CPU.
std::optional<OpenGpus> choose_gpus(const DeviceOptions& options, const BusIds& taken) {
  if (options.clone_on_cpu == true) return std::nullopt;
  try {
    return open_gpus(options, taken);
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
    if (options.devices() > 1) {
      fail("{} asks for {} GPUs, but {}. {}. Or add --clone_on_cpu=True to share the CPU",
           count_flags(options), options.devices(), cause, cure);
    }
    log_warning("Running on the CPU, as {}. {}. --clone_on_cpu=True silences this", cause, cure);
    return std::nullopt;
  }
}

// Workers may see the same GPUs, or their own under the same numbers, and a GPU is known to be
// usable only once it is open. So those on one machine choose in turn, and say what they took.
std::optional<OpenGpus> choose_gpus_in_turn(const DeviceOptions& options, const Cluster& cluster) {
  const std::vector<int> local_ranks = cluster.ranks_on_this_host();
  std::optional<OpenGpus> gpus;
  BusIds taken;
  for (int turn = 0; turn < cluster.max_ranks_per_host(); ++turn) {
    if (turn < local_ranks.size() && local_ranks[turn] == cluster.rank()) {
      gpus = choose_gpus(options, taken);
    }
    const std::vector<std::string> claims =
        cluster.all_gather(gpus ? join(gpus->bus_ids, ",") : "");
    if (turn >= local_ranks.size()) continue;
    for (const std::string& bus_id : split_list(claims[local_ranks[turn]])) taken.push_back(bus_id);
  }
  const std::string kind =
      gpus ? fmt::format("GPUs in {}", name_of(gpus->sites.front().device->precision()))
           : "the CPU";
  require_agreement(cluster, {kind},
                    "Set --clone_on_cpu and --precision to what all machines have");
  return gpus;
}

// Groups consecutive devices into clones. `link` gives communicators to the devices that have the
// same index in their clones, and is called for each index.
std::vector<CloneSite> form_clones(std::vector<CloneSite> devices, int devices_per_clone,
                                   const std::function<void(std::vector<CloneSite>&)>& link) {
  std::vector<CloneSite> clones;
  for (int index = 0; index < devices_per_clone; ++index) {
    std::vector<CloneSite> same_index;
    for (size_t k = index; k < devices.size(); k += devices_per_clone)
      same_index.push_back(std::move(devices[k]));
    link(same_index);
    if (index == 0) {
      clones = std::move(same_index);
      continue;
    }
    for (size_t k = 0; k < clones.size(); ++k) clones[k].others.push_back(std::move(same_index[k]));
  }
  return clones;
}

Precision cpu_precision(const DeviceOptions& options, const Cluster& cluster) {
  if (options.precision == Precision::kTf32) {
    fail(
        "--precision=tf32 is for GPUs, and the CPU computes in fp32 or bf16. Use --precision=auto");
  }
  if (options.precision) return *options.precision;
  if (options.resumes) return options.earlier_precision.value_or(Precision::kFloat32);
  const bool is_float32 = fastest_cpu_precision() == Precision::kFloat32;
  return is_true_on_any_worker(cluster, is_float32) ? Precision::kFloat32 : Precision::kBfloat16;
}

std::vector<CloneSite> share_cpu(const DeviceOptions& options, const Cluster& cluster) {
  const Precision precision = cpu_precision(options, cluster);
  const int threads_each = std::max(*options.threads / options.devices(), 1);
  std::vector<CloneSite> devices(options.devices());
  for (CloneSite& site : devices)
    site.device = std::make_unique<CpuDevice>(threads_each, precision);
  return form_clones(std::move(devices), options.devices_per_clone, [&](auto& same_index) {
    assign_communicators(make_worker_communicators(cluster, options.clones), same_index);
  });
}

}  // namespace

GpuOptions gpu_options(const DeviceOptions& options) {
  GpuOptions gpu{.precision = options.precision,
                 .deterministic = options.deterministic,
                 .graphs = options.cuda_graphs,
                 .streams = options.cuda_streams,
                 .stall_timeout_secs = options.stall_timeout_secs,
                 .excluded_engines = options.excluded_engines};
  if (!gpu.precision && options.earlier_precision == Precision::kFloat32) {
    gpu.precision = Precision::kFloat32;
  }
  if (options.log_placement) gpu.log_engine = [](const std::string& line) { log_info("{}", line); };
  return gpu;
}

std::vector<CloneSite> open_devices(const DeviceOptions& options, const Cluster& cluster) {
  std::optional<OpenGpus> gpus = choose_gpus_in_turn(options, cluster);
  if (!gpus) return share_cpu(options, cluster);
  const GpuPlatform& platform = *gpus->platform;
  std::vector<CloneSite> sites =
      form_clones(std::move(gpus->sites), options.devices_per_clone, [&](auto& same_index) {
        link_gpus(platform, same_index, options.stall_timeout_secs, cluster);
      });
  for (CloneSite& site : sites) connect_gpus_of_clone(platform, site);
  const size_t more_clones = gpus->untried / options.devices_per_clone;
  if (more_clones > 0 && cluster.ranks_on_this_host().size() == 1) {
    log_info("{} will stay idle. --num_clones={} trains on {}", count_of(gpus->untried, "GPU"),
             options.clones + more_clones,
             gpus->untried % options.devices_per_clone == 0 ? "all" : "more");
  }
  return sites;
}

std::unique_ptr<Device> open_device(const DeviceOptions& options, const Cluster& cluster) {
  std::optional<OpenGpus> gpus = choose_gpus_in_turn(options, cluster);
  return std::move((gpus ? std::move(gpus->sites) : share_cpu(options, cluster)).front().device);
}

void log_placement(const DeviceOptions& options,
                   const std::function<std::vector<std::string>()>& make_lines) {
  if (!options.log_placement) return;
  log_info("input/Read, decode and resize: CPU");
  for (const std::string& line : make_lines()) log_info("{}", line);
}

}  // namespace tic
