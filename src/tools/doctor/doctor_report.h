#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/gpu_platform.h"
#include "tools/doctor/gradient_check.h"
#include "tools/doctor/op_checks.h"

namespace tic {

// Of --model_name, in one precision.
struct ModelFindings {
  Precision precision;
  GradientFindings gradients;
};

struct DeviceFindings {
  std::string name;
  std::optional<GpuInfo> gpu;
  size_t free_bytes = 0;
  OpFindings ops;
  std::vector<ModelFindings> model;
  int64_t burn_in_rounds = 0;
  double burn_in_flops = 0;
};

struct DoctorReport {
  std::vector<std::pair<std::string, std::string>> system;  // Labels and their values.
  std::vector<LibraryVersion> libraries;
  std::vector<DeviceFindings> devices;
  std::optional<std::string> no_gpu_cause;
  std::optional<double> link_bytes_per_sec;
  std::vector<Problem> problems;
};

// The program, the operating system, the CPU, the kernel's NVIDIA driver, and the variables that
// steer GPUs.
std::vector<std::pair<std::string, std::string>> describe_system();

std::string text_report(const DoctorReport& report);
std::string json_report(const DoctorReport& report);

}  // namespace tic
