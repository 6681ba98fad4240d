#include "training/train_dir.h"

#include <string>
#include <system_error>
#include <utility>

#include "base/durability.h"
#include "base/folders.h"
#include "training/divergence.h"
#include "training/names.h"
#include "training/train_dir_names.h"

namespace tic {
namespace {

bool is_written_by_runs(const std::string& name) {
  return name.starts_with(kCheckpointName) || name == "checkpoint" || name == kMetricsFile ||
         name == kValidationFile || name == kFlagsFile || name == original_of(kFlagsFile) ||
         name.starts_with("labels.") || name == kModelFileCopy || name == kReportFile;
}

void remove_partial_files(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    const std::optional<std::string> target = target_of_partial(file);
    if (target && is_written_by_runs(*target)) fs::remove(file, ignored);
  }
}

// It comes before any write, as the files may be what fills the disk.
fs::path without_partial_files(const fs::path& train_dir) {
  remove_partial_files(train_dir);
  remove_partial_files(train_dir / kBestFolder);
  return train_dir;
}

NamedTensors as_checkpoint(NamedTensors tensors, Progress progress) {
  require_finite(tensors, progress.step);
  tensors[kGlobalStep] = Tensor::scalar(progress.step);
  tensors[kInputPosition] = Tensor::scalar(progress.position);
  return tensors;
}

}  // namespace

fs::path make_run_folder(std::string_view model_name) {
  make_folders("runs");
  for (int number = 1;; ++number) {
    fs::path folder = fmt::format("runs/{}-{}", model_name, number);
    // Making it is the test, so that runs which start together get different folders.
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error && error != std::errc::file_exists) {
      fail("cannot make {}: {}. Choose a folder with --train_dir", folder.string(),
           error.message());
    }
  }
}

TrainDir::TrainDir(const Options& options)
    : folder_(without_partial_files(options.folder)),
      checkpoints_(folder_, options.max_to_keep, options.resumed),
      metrics_(folder_ / kMetricsFile, options.first_step) {
  if (options.validates || is_file(folder_ / kValidationFile)) {
    validations_.emplace(folder_ / kValidationFile, options.first_step);
  }
}

void TrainDir::save(NamedTensors tensors, Progress progress) {
  tensors = as_checkpoint(std::move(tensors), progress);
  // After a power cut, no checkpoint may be ahead of the metrics.
  metrics_.sync();
  if (validations_) validations_->sync();
  checkpoints_.add(tensors, progress.step);
}

void TrainDir::save_as_best(NamedTensors tensors, Progress progress) const {
  RunCheckpoints best(folder_ / kBestFolder, /*max_to_keep=*/1, std::nullopt);
  best.add(as_checkpoint(std::move(tensors), progress), progress.step);
}

}  // namespace tic
