#include "run/train_dir/version_1.h"

#include <algorithm>
#include <unordered_set>

#include "base/file_failure.h"
#include "base/folders.h"
#include "data/datasets/class_folders.h"
#include "data/datasets/hold_out.h"
#include "data/datasets/splits.h"
#include "data/datasets/stored_split.h"
#include "io/text/csv_reader.h"
#include "run/options/shared_flags.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {
namespace {

DatasetOptions recorded_dataset(const RunRecord& record) {
  return options_from(record.set, train_flags).common.dataset;
}

// Null if it is gone, or no longer a dataset.
std::unique_ptr<Dataset> open_if_it_is_there(const DatasetOptions& options) {
  try {
    return open_stored_split(options);
  } catch (const FileFailure&) {
    throw;
  } catch (const Error&) {
    return nullptr;
  }
}

// The paths that the best checkpoint was validated on. Empty if the run kept none.
std::vector<std::string> validated_paths(const RunRecord& record) {
  const std::string split = record.value_of("eval_split_name");
  if (!split.empty() && split_called(split) != "validation") return {};
  const bool is_best = record.folder.filename() == kBestFolder;
  const fs::path file =
      (is_best ? record.folder : record.folder / kBestFolder) / "eval/predictions.csv";
  if (!is_file(file)) return {};
  CsvReader reader(file, /*is_our_output=*/true);
  reader.next();  // The header.
  std::vector<std::string> paths;
  while (const std::optional<CsvRow> row = reader.next()) {
    if (row->cell(1).find(", line ") != std::string_view::npos) return {};  // That of a list.
    paths.emplace_back(row->cell(1));
  }
  return paths;
}

// If validated pictures are gone from their paths, others may have been renamed too, and a new path
// says nothing of what was trained on. Then only those that are still there stay held out.
// Returns how many these are.
size_t confirm(HoldOutSplit& parts, const Dataset& train, const std::vector<std::string>& paths) {
  std::unordered_set<std::string_view> endings;
  for (const std::string_view path : paths) {
    endings.insert(path);
    for (size_t slash = 0; (slash = path.find('/', slash)) != std::string_view::npos;) {
      endings.insert(path.substr(++slash));
    }
  }
  const auto was_validated = [&](int64_t index) { return endings.contains(train.file(index)); };
  const auto unconfirmed = std::ranges::stable_partition(parts.validation, was_validated);
  const size_t confirmed = parts.validation.size() - unconfirmed.size();
  if (confirmed < paths.size()) {
    parts.training.insert(parts.training.end(), unconfirmed.begin(), unconfirmed.end());
    parts.validation.resize(confirmed);
  }
  return confirmed;
}

}  // namespace

std::optional<ExampleHistory> history_of_version_1(const RunRecord& record,
                                                   const DatasetOptions& present) {
  DatasetOptions options = recorded_dataset(record);
  options.head_labels = present.head_labels;
  options.head_multi_label.assign(label_keys(options).size(), false);
  std::unique_ptr<Dataset> train = open_if_it_is_there(options);
  const bool is_in_its_place = train != nullptr;
  if (!is_in_its_place) {
    options.directory = present.directory;
    train = open_if_it_is_there(options);
  }
  if (train == nullptr) return std::nullopt;
  if (!train->info().is_loose) return ExampleHistory();

  HoldOutSplit parts{all_indices(*train)};
  const bool holds_out = needs_hold_out(train->info()) && options.split == "train";
  if (holds_out) parts = hold_out_by_path(*train);
  const bool is_vouched_for = present.validation_fraction.value_or(0) > 0;
  bool is_known = is_vouched_for || std::ssize(parts.training) == record.data.examples ||
                  (is_in_its_place && !holds_out);
  if (const auto paths = holds_out ? validated_paths(record) : std::vector<std::string>();
      !paths.empty()) {
    const bool has_them_all = confirm(parts, *train, paths) == paths.size();
    is_known = is_known || is_in_its_place || has_them_all;
  }
  if (!is_known) return std::nullopt;

  ExampleHistory history;
  history.add(fingerprints_of(*train, options), parts.training, parts.validation,
              train->info().hold_out_fraction);
  return history;
}

std::optional<std::vector<std::string>> class_names_of_version_1(const RunRecord& record) {
  if (fs::path(record.value_of("train_dir")) / "" !=
      fs::path(record.value_of("dataset_dir")) / "") {
    return std::nullopt;
  }
  DatasetOptions options = recorded_dataset(record);
  options.directory = record.folder.empty() ? "." : record.folder;
  const std::unique_ptr<Dataset> dataset = open_if_it_is_there(options);
  if (dataset == nullptr) return std::nullopt;
  std::vector<std::string> names = dataset->info().class_names();
  // Version 1 had class folders in byte order, even those named by numbers.
  if (dataset->info().layout == kClassFoldersLayout) {
    std::sort(names.begin() + std::max(0, -options.labels_offset), names.end());
  }
  return names;
}

}  // namespace tic
