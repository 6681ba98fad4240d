#include "run/train_dir/train_dir.h"

#include <string>
#include <system_error>
#include <utility>

#include "base/durability.h"
#include "base/folders.h"
#include "base/log.h"
#include "io/checkpoints/checkpoint_state.h"
#include "run/train_dir/train_dir_names.h"
#include "step/divergence.h"
#include "step/names.h"
#include "tasks/task.h"

namespace tic {
namespace {

bool is_written_by_runs(const std::string& name) {
  return name.starts_with(kCheckpointName) || name == kStateFile || name == kMetricsFile ||
         name == kValidationFile || name == kFlagsFile || name.starts_with("flags.original.") ||
         name.starts_with("labels.") || name.starts_with("model_file.") ||
         name.starts_with("pipeline.") || name == kReportFile || name == kExampleHistoryFile ||
         name == kRunLabelsFile || name == kBestScoreFile;
}

bool is_written_by_validation(const std::string& name) {
  return name.ends_with(".csv") || name == kEvaluationFile;
}

void remove_partial_files(const fs::path& folder, bool (*is_ours)(const std::string& name)) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    const std::optional<std::string> target = target_of_partial(file);
    if (target && is_ours(*target)) fs::remove(file, ignored);
  }
}

[[noreturn]] void refuse_foreign_file(const fs::path& file) {
  fail("{} exists, and no run wrote it. Choose another --train_dir, or move that file away",
       file.string());
}

// Before any write, so that a refusal leaves no trace. Partial files may be what fills the disk.
fs::path prepared_folder(const TrainDir::Options& options) {
  const fs::path& folder = options.folder;
  if (!is_free_for_metrics(folder / kMetricsFile)) refuse_foreign_file(folder / kMetricsFile);
  if (options.validates && !is_free_for_validations(folder / kValidationFile)) {
    refuse_foreign_file(folder / kValidationFile);
  }
  if (options.checkpoint_to_keep) pin_checkpoint(*options.checkpoint_to_keep);
  remove_partial_files(folder, is_written_by_runs);
  remove_partial_files(folder / kBestFolder, is_written_by_runs);
  remove_partial_files(folder / kBestFolder / kEvalFolder, is_written_by_validation);
  return folder;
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

void keep_original(const fs::path& file) {
  if (!is_file(file)) return;
  const std::string contents = read_file(file);
  fs::path copy = original_of(file);
  // An equal copy is that of a job which was killed before it wrote its own file.
  while (fs::exists(copy) && !(is_file(copy) && read_file(copy) == contents)) {
    copy = original_of(copy);
  }
  write_file(copy, contents);
  log_info("The run writes its own {}. The one that was there is now {}", file.filename().string(),
           copy.string());
}

void write_if_changed(const fs::path& file, const std::string& contents) {
  if (!is_file(file) || read_file(file) != contents) write_file(file, contents);
}

TrainDir::TrainDir(const Options& options)
    : folder_(prepared_folder(options)),
      checkpoints_(folder_, options.max_to_keep, options.resumed),
      metrics_(folder_ / kMetricsFile, options.first_step) {
  const fs::path validations = folder_ / kValidationFile;
  if (options.validates || (is_file(validations) && is_free_for_validations(validations))) {
    validations_.emplace(validations, options.first_step);
  }
}

void TrainDir::save(NamedTensors tensors, Progress progress) {
  tensors = as_checkpoint(std::move(tensors), progress);
  // After a power cut, no checkpoint may be ahead of the metrics.
  metrics_.sync();
  if (validations_) validations_->sync();
  checkpoints_.add(tensors, progress.step);
}

void save_as_best(const fs::path& train_dir, NamedTensors tensors, Progress progress) {
  RunCheckpoints best(train_dir / kBestFolder, /*max_to_keep=*/1, std::nullopt);
  best.add(as_checkpoint(std::move(tensors), progress), progress.step);
}

}  // namespace tic
