#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/label_index.h"
#include "io/archives/tar_index.h"

// WebDataset's format: a tar archive in which the files of one sample share a key, which is their
// path up to the first dot of the base name. What follows that dot names a file within its sample.
namespace tic {

struct TarSample {
  struct Member {
    std::string extension;  // In lower case: "jpg", "cls.txt".
    TarEntry entry;
  };

  std::vector<Member> members;  // Never none.
};

// In the order of their first members, whether or not a sample's files are adjacent. Files that
// belong to no picture, such as a README, are left out. Fails for a damaged or compressed archive.
std::vector<TarSample> read_tar_samples(const InputFile& file);

// Those among the first files of the archive that have a picture and something else. An archive of
// bare pictures has none.
std::vector<TarSample> first_annotated_samples(const InputFile& file);

// The keys are --image_key and --label_key, and an empty one means the usual. Both throw a
// BadExample, whose message lacks the location.
const TarEntry& picture_of_sample(const TarSample& sample, const std::string& key);
StoredLabel label_of_sample(const InputFile& file, const TarSample& sample, const std::string& key);

}  // namespace tic
