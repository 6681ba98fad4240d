tic_library(training
  USES tic::models tic::runtime tic::input tic::pretrained
  HIDES tic::passes nlohmann_json::nlohmann_json)
