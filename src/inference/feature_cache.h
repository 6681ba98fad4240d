#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/stopwatch.h"

namespace tic {

// Pictures' features, kept between runs in the user's cache. It only saves time, so its errors are
// ignored. Jobs may share it, as each only adds whole files.
class FeatureCache {
 public:
  // `key` holds all that decides the features but the picture. That is known by a hash.
  FeatureCache(const std::string& key, int64_t depth);

  // Calls take(picture, features) for those that are kept and wanted.
  void read(const std::function<bool(uint64_t picture)>& is_wanted,
            const std::function<void(uint64_t picture, std::span<const float>)>& take) const;

  // It saves every few seconds, so a job that is stopped loses little.
  void add(uint64_t picture, std::span<const float> features);
  void save();

 private:
  fs::path folder_;  // Empty if there is no cache folder.
  int64_t depth_;
  std::vector<uint64_t> new_pictures_;
  std::vector<float> new_features_;
  Stopwatch since_saved_;
};

}  // namespace tic
