#include "backends/cuda/plan_cache.h"

#include <cudnn.h>

#include <algorithm>
#include <cctype>

#include "backends/cuda/diagnosis.h"
#include "base/text.h"

namespace tic::cuda {

PlanCache::PlanCache(const std::string& gpu_model) {
  if (cache_folder().empty()) return;
  std::string name =
      fmt::format("{} cudnn {} driver {}", gpu_model, cudnnGetVersion(), driver_version());
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  file_ = cache_folder() / "plans" / (name + ".txt");
  try {
    for (const std::string& line : split_lines(read_file(file_))) {
      const size_t equals = line.find('=');
      if (equals == std::string::npos) continue;
      if (const auto config = parse_number<size_t>(trim(line.substr(equals + 1)))) {
        configs_[std::string(trim(line.substr(0, equals)))] = *config;
      }
    }
  } catch (const Error&) {
    configs_.clear();
  }
}

std::optional<size_t> PlanCache::find(const std::string& convolution) const {
  const auto found = configs_.find(convolution);
  return found != configs_.end() ? std::optional(found->second) : std::nullopt;
}

// Appended, so that jobs and clones which plan at the same time lose none of each other's lines.
void PlanCache::add(const std::string& convolution, size_t config) const {
  if (file_.empty()) return;
  try {
    make_folders(file_.parent_path());
    append_to_file(file_, fmt::format("{} = {}\n", convolution, config));
  } catch (const Error&) {
    return;  // The next run times it again.
  }
}

}  // namespace tic::cuda
