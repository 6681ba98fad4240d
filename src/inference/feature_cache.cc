// A file is two TFRecords, for their checksums: the pictures' hashes, and their features.

#include "inference/feature_cache.h"

#include <algorithm>

#include "base/error.h"
#include "base/folders.h"
#include "data/datasets/fingerprints.h"
#include "io/bytes.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

constexpr double kSecondsBetweenSaves = 10;

std::string name_for(std::string_view contents) {
  return fmt::format("{:016x}", hash_of_contents(contents));
}

}  // namespace

FeatureCache::FeatureCache(const std::string& key, int64_t depth)
    : folder_(cache_folder().empty() ? "" : cache_folder() / "features" / name_for(key)),
      depth_(depth) {}

void FeatureCache::read(const std::function<bool(uint64_t)>& is_wanted,
                        const std::function<void(uint64_t, std::span<const float>)>& take) const {
  std::error_code if_absent;
  for (const fs::path& path : fs::directory_iterator(folder_, if_absent)) {
    std::vector<uint64_t> pictures;
    std::vector<float> features;
    try {
      const InputFile file(path);
      const Record first = read_record(file, 0);
      pictures = array_from_bytes<uint64_t>(first.data);
      if (std::ranges::none_of(pictures, is_wanted)) continue;
      features = array_from_bytes<float>(read_record(file, first.end).data);
    } catch (const Error&) {
      continue;  // Its pictures are computed again.
    }
    if (features.size() != pictures.size() * depth_) continue;
    for (size_t k = 0; k < pictures.size(); ++k) {
      if (is_wanted(pictures[k]))
        take(pictures[k], std::span(features).subspan(k * depth_, depth_));
    }
  }
}

void FeatureCache::add(uint64_t picture, std::span<const float> features) {
  new_pictures_.push_back(picture);
  new_features_.insert(new_features_.end(), features.begin(), features.end());
  if (since_saved_.seconds() >= kSecondsBetweenSaves) save();
}

void FeatureCache::save() {
  const std::string pictures = array_to_bytes(std::exchange(new_pictures_, {}));
  const std::string features = array_to_bytes(std::exchange(new_features_, {}));
  since_saved_.restart();
  if (folder_.empty() || pictures.empty()) return;
  try {
    make_folders(folder_);
    write_file(folder_ / name_for(pictures), frame_record(pictures) + frame_record(features));
  } catch (const Error&) {
    return;  // A full or read-only home folder: the next run computes them again.
  }
}

}  // namespace tic
