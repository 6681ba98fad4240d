#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "base/files.h"

namespace tic::cuda {

// Which of cuDNN's suggestions was the fastest for each convolution, kept between runs. The file
// only saves time, so lines that cannot be read are passed over, and so is a failure to write.
class PlanCache {
 public:
  // The suggestions differ between cards, and between versions of cuDNN and of the driver.
  explicit PlanCache(const std::string& card);

  std::optional<size_t> find(const std::string& convolution) const;
  void add(const std::string& convolution, size_t suggestion) const;

 private:
  fs::path file_;  // Empty if there is no place for one.
  std::map<std::string, size_t> suggestions_;
};

}  // namespace tic::cuda
