#include "run/train_dir/fold_folders.h"

#include "base/error.h"
#include "base/folders.h"
#include "io/checkpoints/checkpoint_state.h"

namespace tic {
namespace {

std::optional<RunRecord> record_if_fold(const fs::path& folder) {
  if (!folder.filename().string().starts_with("fold_")) return std::nullopt;
  std::optional<RunRecord> record = record_in(folder);
  if (!record || record->folds == 0 || !latest_checkpoint(folder)) return std::nullopt;
  return record;
}

}  // namespace

fs::path folder_of(Fold fold, const fs::path& train_dir) {
  return train_dir / fmt::format("fold_{}_of_{}", fold.index + 1, fold.count);
}

std::optional<RunRecord> record_of_a_fold(const fs::path& train_dir) {
  std::optional<RunRecord> found;
  for (const std::string& name : list_folder(train_dir).folders) {
    if (found && !name.starts_with("fold_1_of_")) continue;
    if (std::optional<RunRecord> record = record_if_fold(train_dir / name)) found = record;
  }
  return found;
}

void refuse_cross_validations_folder(const fs::path& train_dir) {
  if (!is_folder(train_dir)) return;
  if (!record_if_fold(fs::canonical(train_dir)) && !record_of_a_fold(train_dir)) return;
  fail_usage(
      "--train_dir={} belongs to a cross-validation, which only cross_validate resumes. Choose a "
      "new --train_dir. To start from a fold's weights, give its folder as --checkpoint_path",
      train_dir.string());
}

}  // namespace tic
