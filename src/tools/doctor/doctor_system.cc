#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

#include "base/files.h"
#include "base/process/machine.h"
#include "base/text.h"
#include "base/version.h"
#include "tools/doctor/doctor_report.h"

namespace tic {
namespace {

// What follows `key` and its separator, on the first line that starts with it.
std::optional<std::string> value_in(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    std::erase(line, '"');
    const size_t start = line.find_first_not_of(" \t:=", key.size());
    if (start != std::string::npos) return line.substr(start);
  }
  return std::nullopt;
}

std::string operating_system() {
  utsname kernel{};
  uname(&kernel);
  return fmt::format("{}, kernel {}, {}",
                     value_in("/etc/os-release", "PRETTY_NAME").value_or("Linux"), kernel.release,
                     kernel.machine);
}

std::string memory() {
  std::error_code absent;
  const fs::space_info shared = fs::space("/dev/shm", absent);
  return fmt::format("{} free; /dev/shm has {}", format_bytes(available_memory()),
                     format_bytes(absent ? 0 : shared.available));
}

// Only these variables, as the report is meant to be pasted in public.
std::string gpu_variables() {
  std::vector<std::string> found;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* prefix : {"CUDA_", "CUDNN_", "NCCL_", "NVIDIA_VISIBLE", "NVIDIA_TF32",
                               "TIC_CUDA_", "LD_LIBRARY_PATH="}) {
      if (std::string_view(*entry).starts_with(prefix)) found.emplace_back(*entry);
    }
  }
  return found.empty() ? "none for GPUs" : join(found, " ");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe_system() {
  return {
      {"Program", fmt::format("train_image_classifier {}", kProgramVersion)},
      {"System", operating_system()},
      {"CPU", fmt::format("{}, {}", value_in("/proc/cpuinfo", "model name").value_or("unnamed"),
                          count_of(available_cores(), "core"))},
      {"Memory", memory()},
      {"Driver",
       value_in("/proc/driver/nvidia/version", "NVRM version").value_or("no NVIDIA kernel module")},
      {"Variables", gpu_variables()}};
}

}  // namespace tic
