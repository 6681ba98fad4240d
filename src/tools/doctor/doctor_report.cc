#include "tools/doctor/doctor_report.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace tic {
namespace {

using Json = nlohmann::ordered_json;

std::string row(std::string_view label, std::string_view value) {
  return fmt::format("{:<11}{}\n", label.empty() ? "" : fmt::format("{}:", label), value);
}

std::string describe_gpu(const GpuInfo& gpu, bool has_other_gpus) {
  std::string text = fmt::format("compute capability {}, {}, bus {}", gpu.capability,
                                 format_bytes(gpu.memory_bytes), gpu.bus_id);
  if (!has_other_gpus) return text;
  std::vector<std::string> peers;
  peers.reserve(gpu.peers.size());
  for (const int peer : gpu.peers) peers.push_back(std::to_string(peer));
  return text + "; peer-to-peer with " + (peers.empty() ? "none" : join(peers, ", "));
}

std::string describe_gradients(const ModelFindings& model) {
  const GradientFindings& gradients = model.gradients;
  const int64_t all = std::ssize(gradients.errors);
  return row("",
             fmt::format("in {}, {} of {} gradients are the CPU's, with errors up to {:.1e}; the "
                         "loss is {:.5f}, and {:.5f} there",
                         name_of(model.precision), all - gradients.wrong(), all,
                         gradients.errors.front().distance, gradients.loss, gradients.cpu_loss));
}

std::string describe_device(const DeviceFindings& device, bool has_other_gpus) {
  std::string text = row("Device", device.name);
  if (device.gpu) text += row("", describe_gpu(*device.gpu, has_other_gpus));
  const OpFindings& ops = device.ops;
  if (ops.checks == 0 && device.model.empty()) return text + row("", "not tested");
  text += row(
      "", fmt::format("{} free; {} of {} op checks pass, with errors up to {:.1e}",
                      format_bytes(device.free_bytes), ops.passed(), ops.checks, ops.worst_error));
  if (!ops.engines.empty()) {
    text += row("", count_of(ops.engines.size(), "engine") + " of cuDNN ran");
  }
  for (const ModelFindings& model : device.model) text += describe_gradients(model);
  if (device.burn_in_rounds > 0) {
    text +=
        row("", fmt::format("burn-in: {} right, at {:.3g} TFLOP/s",
                            count_of(device.burn_in_rounds, "round"), device.burn_in_flops / 1e12));
  }
  return text;
}

Json gradients_json(const GradientFindings& gradients) {
  Json json = {{"loss", gradients.loss},
               {"cpu_loss", gradients.cpu_loss},
               {"tolerance", gradients.tolerances.gradient},
               {"worst_error", gradients.errors.front().distance},
               {"wrong", gradients.wrong()}};
  for (const auto& [variable, distance] : gradients.errors) json["errors"][variable] = distance;
  return json;
}

Json device_json(const DeviceFindings& device) {
  Json json = {{"name", device.name},
               {"kind", device.gpu ? "gpu" : "cpu"},
               {"free_bytes", device.free_bytes},
               {"checks", device.ops.checks},
               {"checks_passed", device.ops.passed()},
               {"burn_in_rounds", device.burn_in_rounds}};
  if (device.gpu) {
    json["compute_capability"] = device.gpu->capability;
    json["memory_bytes"] = device.gpu->memory_bytes;
    json["peers"] = device.gpu->peers;
    json["engines"] = device.ops.engines;
  }
  for (const auto& [precision, gradients] : device.model) {
    json["gradients"][std::string(name_of(precision))] = gradients_json(gradients);
  }
  return json;
}

}  // namespace

std::string text_report(const DoctorReport& report) {
  std::string text;
  for (const auto& [label, value] : report.system) text += row(label, value);
  for (const auto& [name, version] : report.libraries) {
    text += row("Library", fmt::format("{} {}", name, version));
  }
  for (const DeviceFindings& device : report.devices) {
    text += describe_device(device, report.devices.size() > 2);
  }
  if (report.no_gpu_cause) text += row("GPUs", "none, as " + *report.no_gpu_cause);
  if (report.link_bytes_per_sec) {
    text += row("Links", fmt::format("NCCL's all-reduces are right, at {:.3g} GB/s",
                                     *report.link_bytes_per_sec / 1e9));
  }
  for (const auto& [cause, cure] : report.problems) {
    text += "\n" + row("Problem", cause) + row("Cure", cure);
  }
  return report.problems.empty() ? text + "\nNo problems found.\n" : text;
}

std::string json_report(const DoctorReport& report) {
  Json json = {{"devices", Json::array()}, {"problems", Json::array()}};
  for (const DeviceFindings& device : report.devices) {
    json["devices"].push_back(device_json(device));
  }
  for (const auto& [cause, cure] : report.problems) {
    json["problems"].push_back({{"cause", cause}, {"cure", cure}});
  }
  for (const auto& [label, value] : report.system) json["system"][to_lower(label)] = value;
  for (const auto& [name, version] : report.libraries) json["libraries"][name] = version;
  if (report.no_gpu_cause) json["no_gpu_cause"] = *report.no_gpu_cause;
  if (report.link_bytes_per_sec) json["link_bytes_per_sec"] = *report.link_bytes_per_sec;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tic
