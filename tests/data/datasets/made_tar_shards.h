#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tests/io/downloads/made_archives.h"

// WebDataset shards for tests.
namespace tic {

// A sample's files by their extensions: {{"jpg", bytes}, {"cls", "3"}}.
using SampleFiles = std::map<std::string, std::string>;

inline std::string tar_shard(const std::vector<SampleFiles>& samples, size_t first_key = 0) {
  std::vector<Member> members;
  for (size_t k = 0; k < samples.size(); ++k) {
    for (const auto& [extension, contents] : samples[k]) {
      members.push_back({fmt::format("{:06}.{}", first_key + k, extension), contents});
    }
  }
  return tar(members);
}

// As <prefix>-0000.tar and on, where the prefix may be "set/train".
inline void write_tar_shards(const TempFolder& folder, const std::string& prefix,
                             const std::vector<SampleFiles>& samples, size_t per_shard = 1000) {
  for (size_t first = 0; first < samples.size(); first += per_shard) {
    const size_t end = std::min(first + per_shard, samples.size());
    folder.write(fmt::format("{}-{:04}.tar", prefix, first / per_shard),
                 tar_shard({samples.begin() + first, samples.begin() + end}, first));
  }
}

}  // namespace tic
