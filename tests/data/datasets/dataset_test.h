#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "data/datasets/open_dataset.h"
#include "tests/support/matchers.h"
#include "tests/support/test_files.h"

namespace tic {

// A test that makes a dataset in `folder`, and opens it with `options`.
class DatasetTest : public testing::Test {
 protected:
  std::unique_ptr<Dataset> open(const std::string& split = "train") {
    options.split = split;
    return open_dataset(options);
  }

  // For EXPECT_THAT(opening(), fails_with(...)).
  auto opening(const std::string& split = "train") {
    return [this, split] { open(split); };
  }

  TempFolder folder;
  DatasetOptions options{.directory = folder.path()};
};

inline std::vector<int64_t> read_labels_of(const Dataset& dataset) {
  std::vector<int64_t> labels(dataset.size());
  for (int64_t i = 0; i < dataset.size(); ++i) labels[i] = dataset.read(i).label();
  return labels;
}

inline std::vector<std::string> contents_of(const Dataset& dataset) {
  std::vector<std::string> contents(dataset.size());
  for (int64_t i = 0; i < dataset.size(); ++i) contents[i] = dataset.read(i).bytes;
  return contents;
}

}  // namespace tic
