#include "commands/doctor/doctor.h"

#include <algorithm>
#include <utility>

#include "backends/cpu/cpu_device.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/text.h"
#include "commands/devices/gpu_links.h"
#include "commands/devices/gpu_plugin.h"
#include "commands/doctor/doctor_report.h"
#include "selftest/burn_in.h"
#include "selftest/op_check.h"

namespace tic {
namespace {

// Above the rounding of Winograd and FFT convolutions, and below that of TF32.
constexpr double kOpTolerance = 1e-4;

constexpr const char* kSuspectHardware =
    "Look for Xid errors in dmesg, undo any overclocking, and check the power cables. If it "
    "persists on another card, it is our fault: please report it with this output";

void append(std::vector<OpCase> more, std::vector<OpCase>& cases) {
  std::ranges::move(more, std::back_inserter(cases));
}

// For the reference to judge, and for the CPU.
struct Cases {
  std::vector<OpCase> small;
  std::vector<OpCase> full_sized;
};

Cases cases_for(const std::optional<GpuInfo>& gpu) {
  Cases cases{model_sized_cases()};
  for (const uint64_t seed : {0, 1, 2}) append(op_cases(seed), cases.small);
  if (gpu) cases.full_sized = full_sized_cases();
  if (!gpu || !gpu->has_tf32_and_bfloat16) return cases;

  append(model_sized_cases(DType::kBfloat16), cases.small);
  for (const uint64_t seed : {0, 1, 2}) append(bfloat16_cases(seed), cases.small);
  append(full_sized_cases(DType::kBfloat16), cases.full_sized);
  return cases;
}

class Doctor {
 public:
  explicit Doctor(const DoctorOptions& options) : options_(options) {}

  DoctorReport examine() && {
    report_.system = describe_system();
    report_.libraries = {{"oneDNN", onednn_version()}};
    check_ops(cpu_, report_.devices.emplace_back(DeviceFindings{cpu_.description()}));
    if (options_.clone_on_cpu != true) examine_gpus();
    if (options_.burn_in_secs > 0)
      load(gpus_.empty() ? std::vector<Device*>{&cpu_} : devices_of(gpus_));
    return std::move(report_);
  }

 private:
  void examine_gpus() {
    bool wants_gpu = options_.clone_on_cpu == false || has_signs_of_a_gpu();
    try {
      const GpuPlatform& platform = open_gpu_platform();
      wants_gpu = true;
      std::ranges::copy(platform.libraries(), std::back_inserter(report_.libraries));
      for (const GpuInfo& gpu : platform.visible_gpus()) examine_gpu(platform, gpu);
      if (gpus_.size() > 1) examine_links(platform);
    } catch (const GpuUnavailable& unavailable) {
      report_.no_gpu_cause = unavailable.problem().cause;
      if (wants_gpu) report_.problems.push_back(unavailable.problem());
    }
  }

  void examine_gpu(const GpuPlatform& platform, const GpuInfo& gpu) {
    DeviceFindings& findings = report_.devices.emplace_back(DeviceFindings{describe(gpu), gpu});
    try {
      std::unique_ptr<Device> device =
          platform.open(gpu, {.precision = Precision::kFloat32,
                              .deterministic = true,
                              .stall_timeout_secs = options_.stall_timeout_secs});
      if (check_ops(*device, findings)) gpus_.push_back({std::move(device)});
    } catch (const GpuUnavailable& unavailable) {
      report_.problems.push_back(unavailable.problem());
    }
  }

  // Returns whether the device is fit for further tests.
  bool check_ops(Device& device, DeviceFindings& findings) {
    log_info("Checking every op on {}", findings.name);
    const auto [small, full_sized] = cases_for(findings.gpu);
    findings.checks = static_cast<int>(small.size() + full_sized.size());
    std::vector<std::string> wrong;
    const auto note = [&](const OpCase& test, double error) {
      if (error > (test.in_float32 ? kBfloat16Tolerance : kOpTolerance)) {
        wrong.push_back(fmt::format("{} is off by {:.1e}", test.name, error));
      } else {
        ++findings.checks_passed;
        if (!test.in_float32) findings.worst_error = std::max(findings.worst_error, error);
      }
    };
    try {
      device.make_current();
      findings.free_bytes = device.free_memory().bytes;
      for (const OpCase& test : small) note(test, error_against_reference(test, device));
      for (const OpCase& test : full_sized) note(test, error_against(cpu_, test, device));
    } catch (const Error& error) {
      report_.problems.push_back({error.what(), kSuspectHardware});
    }
    if (!wrong.empty()) {
      constexpr size_t kListed = 5;
      const size_t count = wrong.size();
      wrong.resize(std::min(count, kListed));
      report_.problems.push_back({fmt::format("{} gives wrong results in {}: {}", findings.name,
                                              count_of(count, "check"), join(wrong, "; ")),
                                  kSuspectHardware});
    }
    return findings.checks_passed == findings.checks;
  }

  void examine_links(const GpuPlatform& platform) {
    log_info("Checking the links between {} GPUs", gpus_.size());
    const LinkReport links = try_gpu_links(platform, gpus_, options_.stall_timeout_secs);
    if (links.problem) {
      report_.problems.push_back(*links.problem);
    } else {
      report_.link_bytes_per_sec = links.bytes_per_sec;
    }
  }

  void load(const std::vector<Device*>& devices) {
    log_info(
        "Loading {} at once for {}. If the machine switches off now, its power supply is too weak",
        count_of(devices.size(), "device"), format_duration(options_.burn_in_secs));
    const std::vector<BurnInResult> results = burn_in(devices, options_.burn_in_secs);
    for (size_t k = 0; k < devices.size(); ++k) {
      const std::string name = devices[k]->description();
      DeviceFindings& findings = *std::ranges::find(report_.devices, name, &DeviceFindings::name);
      findings.burn_in_rounds = results[k].rounds;
      findings.burn_in_flops = results[k].flops;
      if (!results[k].failure) continue;
      report_.problems.push_back(
          {fmt::format("{} failed under load: {}", name, *results[k].failure),
           "Suspect the power supply or the cooling: give each card its own cable, or lower its "
           "power limit with nvidia-smi -pl"});
    }
  }

  const DoctorOptions& options_;
  CpuDevice cpu_{available_cores()};
  std::vector<CloneSite> gpus_;  // Those that passed their op checks.
  DoctorReport report_;
};

}  // namespace

void doctor(const DoctorOptions& options) {
  const DoctorReport report = Doctor(options).examine();
  print_result(options.json ? json_report(report) : text_report(report));
  if (!report.problems.empty()) fail("found {}", count_of(report.problems.size(), "problem"));
}

}  // namespace tic
