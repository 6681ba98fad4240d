#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/convert/options.h"
#include "data/datasets/dataset.h"

// What a conversion reads, whatever its source.
namespace tic {

struct Split {
  std::string name;
  std::shared_ptr<const Dataset> dataset;
  std::vector<int64_t> indices;  // The dataset's examples that belong to it.
};

Split whole_split(std::string name, std::shared_ptr<const Dataset> dataset);

struct Collection {
  std::vector<Split> splits;
  // For each head. The first is the dataset's own label, and each of the others has a key.
  std::vector<std::vector<std::string>> class_names;
  std::vector<std::string> other_label_keys;
  std::vector<std::string> synsets;  // ImageNet's WordNet ids, by label. Empty for other sets.
};

// What the reader of a source is given.
struct ReadContext {
  const ConvertOptions& options;
  fs::path scratch;  // For unpacked archives. Lasts until the shards are written.
  int threads = 1;

  // Whether --dataset_split_name lists the split, or lists none.
  bool wants(std::string_view split) const;
};

}  // namespace tic
