#pragma once

#include <string_view>

// What a run's folder holds besides checkpoints, metrics and labels.
namespace tic {

constexpr std::string_view kFlagsFile = "flags.txt";
constexpr std::string_view kModelFileCopy = "model_file.yaml";
constexpr std::string_view kReportFile = "report.html";
// It has the checkpoint that validated best.
constexpr std::string_view kBestFolder = "best";

}  // namespace tic
