#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "data/image/levels.h"
#include "data/image/preprocessing.h"
#include "inference/frozen/frozen_network.h"
#include "tasks/exported_outputs.h"

namespace tic {

// What a program needs besides the network, to get from a picture to a class's name.
struct ModelMetadata {
  std::string model_name;
  const Preprocessing& preprocessing;
  bool exif_rotation = true;
  LevelMapping levels;
  ExportedOutputs outputs;
  int64_t global_step = 0;
  bool has_averaged_weights = false;
};

// Under the keys that docs/export.md lists. The layout is the input's, NCHW or NHWC.
std::map<std::string, std::string> metadata_entries(const ModelMetadata& metadata,
                                                    const FrozenNetwork& network,
                                                    std::string_view layout);

// One number of the preprocessing's mean or deviation for each of the input's channels.
std::vector<float> for_each_channel(formulas::Rgb numbers, int64_t channels);

}  // namespace tic
