#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "base/files.h"

namespace tic::cuda {

// Which of cuDNN's engine configs was the fastest for each convolution, kept between runs. The file
// only saves time, so unreadable lines and failed writes are ignored.
class PlanCache {
 public:
  // The configs differ between GPU models, and between versions of cuDNN and of the driver.
  explicit PlanCache(const std::string& gpu_model);

  std::optional<size_t> find(const std::string& convolution) const;
  void add(const std::string& convolution, size_t config) const;

 private:
  fs::path file_;  // Empty if there is no place for one.
  std::map<std::string, size_t> configs_;
};

}  // namespace tic::cuda
