#include "commands/doctor/doctor_report.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace tic {
namespace {

using Json = nlohmann::ordered_json;

std::string row(std::string_view label, std::string_view fact) {
  return fmt::format("{:<11}{}\n", label.empty() ? "" : fmt::format("{}:", label), fact);
}

std::string describe_gpu(const GpuInfo& gpu, bool has_company) {
  std::string text = fmt::format("compute capability {}, {}, bus {}", gpu.capability,
                                 format_bytes(gpu.memory_bytes), gpu.bus_id);
  if (!has_company) return text;
  std::vector<std::string> peers;
  peers.reserve(gpu.peers.size());
  for (const int peer : gpu.peers) peers.push_back(std::to_string(peer));
  return text + "; peer-to-peer with " + (peers.empty() ? "none" : join(peers, ", "));
}

std::string describe_device(const DeviceFindings& device, bool has_company) {
  std::string text = row("Device", device.name);
  if (device.gpu) text += row("", describe_gpu(*device.gpu, has_company));
  if (device.checks == 0) return text + row("", "not tested");
  text += row("", fmt::format("{} free; {} of {} op checks pass, with errors up to {:.1e}",
                              format_bytes(device.free_bytes), device.checks_passed, device.checks,
                              device.worst_error));
  if (device.burn_in_rounds > 0) {
    text +=
        row("", fmt::format("burn-in: {} right, at {:.3g} TFLOP/s",
                            count_of(device.burn_in_rounds, "round"), device.burn_in_flops / 1e12));
  }
  return text;
}

Json device_json(const DeviceFindings& device) {
  Json json = {{"name", device.name},
               {"kind", device.gpu ? "gpu" : "cpu"},
               {"free_bytes", device.free_bytes},
               {"checks", device.checks},
               {"checks_passed", device.checks_passed},
               {"burn_in_rounds", device.burn_in_rounds}};
  if (device.gpu) {
    json["compute_capability"] = device.gpu->capability;
    json["memory_bytes"] = device.gpu->memory_bytes;
    json["peers"] = device.gpu->peers;
  }
  return json;
}

}  // namespace

std::string text_report(const DoctorReport& report) {
  std::string text;
  for (const auto& [label, fact] : report.system) text += row(label, fact);
  for (const auto& [name, version] : report.libraries)
    text += row("Library", fmt::format("{} {}", name, version));
  for (const DeviceFindings& device : report.devices) {
    text += describe_device(device, report.devices.size() > 2);
  }
  if (report.no_gpu_cause) text += row("GPUs", "none, as " + *report.no_gpu_cause);
  if (report.link_bytes_per_sec) {
    text += row("Links", fmt::format("NCCL's sums are right, at {:.3g} GB/s",
                                     *report.link_bytes_per_sec / 1e9));
  }
  for (const auto& [cause, cure] : report.problems)
    text += "\n" + row("Problem", cause) + row("Cure", cure);
  return report.problems.empty() ? text + "\nNo problems found.\n" : text;
}

std::string json_report(const DoctorReport& report) {
  Json json = {{"devices", Json::array()}, {"problems", Json::array()}};
  for (const DeviceFindings& device : report.devices)
    json["devices"].push_back(device_json(device));
  for (const auto& [cause, cure] : report.problems) {
    json["problems"].push_back({{"cause", cause}, {"cure", cure}});
  }
  for (const auto& [label, fact] : report.system) json["system"][to_lower(label)] = fact;
  for (const auto& [name, version] : report.libraries) json["libraries"][name] = version;
  if (report.no_gpu_cause) json["no_gpu_cause"] = *report.no_gpu_cause;
  if (report.link_bytes_per_sec) json["link_bytes_per_sec"] = *report.link_bytes_per_sec;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tic
