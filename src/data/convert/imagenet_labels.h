#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

// The files that say what ImageNet's classes are: the devkit's, Kaggle's or Slim's. A synset is a
// class's WordNet id, such as n01440764.
namespace tic {

bool is_synset(std::string_view text);

// 293 for ILSVRC2012_val_00000293.JPEG. Zero for a name of another form.
int64_t validation_number(std::string_view file_name);

struct ImageNetLabels {
  std::map<std::string, std::string> names;   // By synset. It may have more than ILSVRC's.
  std::vector<std::string> synsets;           // ILSVRC's, if a file lists just those.
  std::map<int64_t, std::string> validation;  // Each picture's synset, by its number.
  fs::path validation_file;                   // Where that came from.
};

// From whichever of those files the folders hold. Any part may be empty.
ImageNetLabels find_imagenet_labels(const std::vector<fs::path>& folders, const fs::path& scratch);

}  // namespace tic
