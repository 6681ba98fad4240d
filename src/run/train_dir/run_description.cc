#include "run/train_dir/run_description.h"

#include <string_view>
#include <vector>

#include "base/folders.h"
#include "io/text/labels.h"
#include "run/train_dir/recorded_classes.h"
#include "run/train_dir/recorded_history.h"
#include "run/train_dir/train_dir.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {
namespace {

// Those that say where the data is, and not what the model makes of it.
constexpr std::string_view kFlagsOfTheData[] = {"dataset_dir",   "dataset_name",  "image_key",
                                                "label_key",     "labels_offset", "label_map_path",
                                                "train_records", "eval_records"};

// Its labels.txt is then the dataset's, and may name other classes than the run's, or none.
bool holds_the_dataset(const fs::path& folder, const fs::path& dataset_dir) {
  std::error_code if_absent;
  return fs::equivalent(folder, is_file(dataset_dir) ? dataset_dir.parent_path() : dataset_dir,
                        if_absent);
}

}  // namespace

void store(const RunDescription& run, const fs::path& folder) {
  const bool shares_folder = holds_the_dataset(folder, run.record.value_of("dataset_dir"));
  std::vector<fs::path> labels_files;
  labels_files.reserve(run.class_names.size());
  for (size_t head = 0; head < run.class_names.size(); ++head) {
    labels_files.push_back(head == 0 && shares_folder ? folder / kRunLabelsFile
                                                      : class_names_file(folder, *run.model, head));
  }
  const fs::path flags_file = folder / kFlagsFile;
  const ModelFile* model_file = run.model->file.get();
  const fs::path copy = model_file != nullptr ? folder / model_file->kind->copy_name : "";
  RunRecord record = run.record;
  if (!record.value_of(kPipelineConfig.flag).empty()) {
    // A config that is named wins over the copy, and the user's own may be edited or moved.
    record.set.add({std::string(kPipelineConfig.flag), fs::absolute(copy)});
  }
  if (!has_own_flags_file(folder)) {
    for (const fs::path& file : labels_files) keep_original(file);
    keep_original(flags_file);
    if (model_file != nullptr) keep_original(copy);
  }

  // It comes before the flags that name it, and before any step that trains on what it adds.
  store_history(run.history, folder);
  // The flags come before these. Without them, the next job would take ours for somebody else's.
  write_file(flags_file, as_flags_file(record));
  for (size_t head = 0; head < labels_files.size(); ++head) {
    write_labels(labels_files[head], run.class_names[head]);
  }
  if (model_file != nullptr) write_if_changed(copy, run.copy_of_model_file);
}

void store_data_of(const RunDescription& run, const fs::path& folder) {
  std::optional<RunRecord> record = record_in(folder);
  if (!record || record->format_version == 0) return;
  for (const std::string_view flag : kFlagsOfTheData) {
    record->set.erase(flag);
    if (const Setting* setting = run.record.set.find(flag)) record->set.add(*setting);
  }
  // Version 1 has no hash, without which a later change that keeps the count would go unseen.
  if (record->data.training_id == 0 && record->data.examples == run.record.data.examples) {
    record->data.training_id = run.record.data.training_id;
  }
  record->data.has_history = !run.history.empty();
  store_history(run.history, folder);
  write_if_changed(record->flags_file(), as_flags_file(*record));
}

}  // namespace tic
