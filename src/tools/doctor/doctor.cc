#include "tools/doctor/doctor.h"

#include <algorithm>
#include <utility>

#include "backends/cpu/cpu_device.h"
#include "backends/gpu_links.h"
#include "backends/gpu_plugin.h"
#include "backends/reference/reference_device.h"
#include "backends/selftest/burn_in.h"
#include "backends/selftest/large_cases.h"
#include "backends/selftest/stream_check.h"
#include "base/log.h"
#include "base/process/machine.h"
#include "base/text.h"
#include "run/plan/choices.h"
#include "runtime/memory_fit.h"
#include "tools/doctor/doctor_report.h"

namespace tic {
namespace {

constexpr const char* kSuspectHardware =
    "Look for Xid errors in dmesg, undo any overclocking, and check the power cables. If it "
    "persists on another GPU, it is our fault: please report it with this output";

std::vector<Precision> precisions_of(const std::optional<GpuInfo>& gpu) {
  const bool has_bfloat16 =
      gpu ? gpu->has_tf32_and_bfloat16 : fastest_cpu_precision() == Precision::kBfloat16;
  if (!has_bfloat16) return {Precision::kFloat32};
  return {Precision::kFloat32, Precision::kBfloat16};
}

std::string first_few(std::vector<std::string> all) {
  constexpr size_t kListed = 5;
  all.resize(std::min(all.size(), kListed));
  return join(all, "; ");
}

std::string cure_for(const OpFindings& ops) {
  if (ops.has_wrong_engine) {
    return fmt::format(
        "If only a few of cuDNN's engines are wrong, --exclude_cudnn_engines rules them out. {}",
        kSuspectHardware);
  }
  if (!ops.has_wrong_streams) return kSuspectHardware;
  return fmt::format("--nocuda_streams runs kernels one after another. {}", kSuspectHardware);
}

Problem problem_of(const DeviceFindings& device) {
  const std::vector<std::string>& wrong = device.ops.wrong;
  return {fmt::format("{} gives wrong results in {}: {}", device.name,
                      count_of(wrong.size(), "check"), first_few(wrong)),
          cure_for(device.ops)};
}

Problem problem_of(const DeviceFindings& device, const ModelFindings& model, bool forks) {
  const GradientFindings& gradients = model.gradients;
  std::vector<std::string> wrong;
  for (const GradientError& error : std::span(gradients.errors).first(gradients.wrong())) {
    wrong.push_back(fmt::format("{} is off by {:.1e}", error.variable, error.distance));
  }
  return {fmt::format("{} in {} gives a loss of {:.5f} for the CPU's {:.5f}, and {}{}{}",
                      device.name, name_of(model.precision), gradients.loss, gradients.cpu_loss,
                      count_of(wrong.size(), "wrong gradient"), wrong.empty() ? "" : ": ",
                      first_few(wrong)),
          forks ? fmt::format("If --nocuda_streams passes, train with it. {}", kSuspectHardware)
                : kSuspectHardware};
}

class Doctor {
 public:
  explicit Doctor(const DoctorOptions& options) : options_(options) {
    if (options.model_name.empty()) return;
    model_ = with_choices_made({.model_name = options.model_name,
                                .image_size = options.image_size,
                                .batch_size = options.batch_size},
                               "train_image_size");
  }

  DoctorReport examine() && {
    report_.system = describe_system();
    report_.libraries = {{"oneDNN", onednn_version()}};
    DeviceFindings& on_cpu = report_.devices.emplace_back(DeviceFindings{cpu_.description()});
    on_cpu.free_bytes = cpu_.free_memory().bytes;
    if (!model_) examine(on_cpu, [&] { check_small_cases(cpu_, on_cpu); });
    if (options_.clone_on_cpu != true) examine_gpus();
    if (options_.burn_in_secs > 0) {
      load(gpus_.empty() ? std::vector<Device*>{&cpu_} : devices_of(gpus_));
    }
    return std::move(report_);
  }

 private:
  void examine_gpus() {
    bool wants_gpu = options_.clone_on_cpu == false || model_ || has_signs_of_a_gpu();
    try {
      const GpuPlatform& platform = open_gpu_platform();
      wants_gpu = true;
      std::ranges::copy(platform.libraries(), std::back_inserter(report_.libraries));
      for (const GpuInfo& gpu : platform.visible_gpus()) examine_gpu(platform, gpu);
      if (gpus_.size() > 1 && !model_) examine_links(platform);
    } catch (const GpuUnavailable& unavailable) {
      report_.no_gpu_cause = unavailable.problem().cause;
      if (wants_gpu) report_.problems.push_back(unavailable.problem());
    }
  }

  void examine_gpu(const GpuPlatform& platform, const GpuInfo& gpu) {
    DeviceFindings& findings = report_.devices.emplace_back(DeviceFindings{describe(gpu), gpu});
    const auto open = [&](GpuOptions options) {
      options.stall_timeout_secs = options_.stall_timeout_secs;
      options.excluded_engines = options_.excluded_engines;
      options.streams = options_.cuda_streams;
      return platform.open(gpu, options);
    };
    const GpuOptions exact{.precision = Precision::kFloat32, .deterministic = true};
    examine(findings, [&] {
      findings.free_bytes = open(exact)->free_memory().bytes;
      if (model_) {
        check_model(open, findings);
      } else {
        check_small_cases(*open(exact), findings);
      }
      if (!model_ && !options_.quick) {
        // With no cache of plans, so that each convolution has all of its candidates.
        check_large_cases(*open({.precision = Precision::kFloat32, .caches_plans = false}),
                          findings);
      }
      if (findings.ops.wrong.empty()) gpus_.push_back({open(exact)});
    });
  }

  // Runs the checks, and reports what they find or throw.
  void examine(const DeviceFindings& findings, const std::function<void()>& checks) {
    try {
      checks();
    } catch (const GpuUnavailable& unavailable) {
      report_.problems.push_back(unavailable.problem());
    } catch (const DoesNotFit&) {
      throw;
    } catch (const Error& error) {
      report_.problems.push_back({error.what(), kSuspectHardware});
    }
    if (!findings.ops.wrong.empty()) report_.problems.push_back(problem_of(findings));
    for (const ModelFindings& model : findings.model) {
      if (model.gradients.wrong() == 0 && model.gradients.has_right_loss()) continue;
      report_.problems.push_back(problem_of(findings, model, options_.cuda_streams));
    }
  }

  static void check_small_cases(Device& device, DeviceFindings& findings) {
    log_info("Checking every op on {}", findings.name);
    device.make_current();
    ReferenceDevice reference;
    OpChecker checker(device, findings.ops);
    for (const Precision precision : precisions_of(findings.gpu)) {
      const auto cases_of = precision == Precision::kBfloat16 ? bfloat16_cases : op_cases;
      for (const OpCase& test : model_sized_cases(image_type_of(precision))) {
        checker.check(test, reference);
      }
      for (const uint64_t seed : {0, 1, 2}) {
        for (const OpCase& test : cases_of(seed)) checker.check(test, reference);
      }
      if (!findings.gpu) continue;
      for (const OpCase& test : tiled_depthwise_cases(image_type_of(precision))) {
        checker.check(test, reference);
      }
      if (precision == Precision::kBfloat16) {
        for (const OpCase& test : pointwise_cases()) checker.check(test, reference);
      }
      for (const OpCase& test : branching_cases(image_type_of(precision))) {
        checker.check(test, reference);
        if (device.forks()) checker.check_streams(test);
      }
    }
  }

  void check_large_cases(Device& gpu, DeviceFindings& findings) {
    log_info("Checking cuDNN's engines and the largest grids on {}", findings.name);
    OpChecker checker(gpu, findings.ops);
    for (const Precision precision : precisions_of(findings.gpu)) {
      for (const auto& make : engine_cases(image_type_of(precision))) {
        for (const OpCase& test : make()) checker.check_new_engines(test, cpu_);
      }
      for (const auto& make : capped_grid_cases(image_type_of(precision))) {
        for (const OpCase& test : make()) checker.check(test, cpu_);
      }
    }
  }

  // Plans are timed and cached as in a default run, so a run after this takes the very same
  // engines.
  void check_model(const std::function<std::unique_ptr<Device>(GpuOptions)>& open,
                   DeviceFindings& findings) {
    const ModelSpec spec = training_spec_for(*model_, stand_in_dataset());
    if (!gradient_check_) gradient_check_.emplace(spec, available_cores());
    for (const Precision precision : precisions_of(findings.gpu)) {
      log_info("Checking {} in {} on {}", model_->model_name, name_of(precision), findings.name);
      findings.model.push_back({precision, gradient_check_->run_on(open({precision}))});

      const std::unique_ptr<Device> gpu = open({precision});
      OpChecker checker(*gpu, findings.ops);
      for (const auto& make :
           convolution_cases(gradient_check_->graph(), image_type_of(precision))) {
        for (const OpCase& test : make()) checker.check(test, cpu_);
      }
    }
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
           "Suspect the power supply or the cooling: give each GPU its own cable, or lower its "
           "power limit with nvidia-smi -pl"});
    }
  }

  const DoctorOptions& options_;
  std::optional<CommonOptions> model_;  // With its choices made.
  std::optional<GradientCheck> gradient_check_;
  CpuDevice cpu_{available_cores()};
  std::vector<CloneSite> gpus_;  // Those that passed their op checks.
  DoctorReport report_;
};

}  // namespace

void doctor(const DoctorOptions& options) {
  if (!options.model_name.empty() && options.clone_on_cpu == true) {
    fail_usage(
        "--model_name compares GPUs with the CPU, and --clone_on_cpu leaves them out. Leave "
        "one of the two out");
  }
  const DoctorReport report = Doctor(options).examine();
  print_result(options.json ? json_report(report) : text_report(report));
  if (!report.problems.empty()) fail("found {}", count_of(report.problems.size(), "problem"));
}

}  // namespace tic
