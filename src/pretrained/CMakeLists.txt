tic_library(pretrained
  SOURCES hub_config.cc outline.cc pretrained.cc pytorch_names.cc pytorch_weights.cc recognition.cc
          slim_downloads.cc
  USES tic::downloads tic::input tic::models
  HIDES nlohmann_json::nlohmann_json)
