tic_library(report USES tic::training HIDES nlohmann_json::nlohmann_json)
