#pragma once

#include <string_view>

#include "base/files.h"

// What a run's folder holds besides checkpoints, metrics, labels and a copy of its model file.
namespace tic {

constexpr std::string_view kFlagsFile = "flags.txt";
constexpr std::string_view kExampleHistoryFile = "examples.bin";
// In place of labels.txt, where the folder is also the dataset's.
constexpr std::string_view kRunLabelsFile = "run_labels.txt";
constexpr std::string_view kReportFile = "report.html";
// The results of cross_validate, whose folder has a run for each fold.
constexpr std::string_view kCrossValidationFile = "cross_validation.json";
// Holds the checkpoint that validated best.
constexpr std::string_view kBestFolder = "best";
constexpr std::string_view kBestScoreFile = "score.json";
// An evaluation's files, in a run's folder or in its best/.
constexpr std::string_view kEvalFolder = "eval";

// Where a run keeps a user's own flags.txt, labels or model file before it writes its own.
inline fs::path original_of(fs::path file) {
  return file.replace_extension(".original" + file.extension().string());
}

}  // namespace tic
