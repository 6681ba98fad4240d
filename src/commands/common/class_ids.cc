#include "commands/common/class_ids.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "datasets/class_folders.h"

namespace tic {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* kCheckTheFlags = "Check --dataset_dir and --checkpoint_path";

std::optional<std::vector<int>> ids_by_name(const Strings& names, const Strings& stored_names) {
  std::vector<int> ids;
  for (const std::string& name : names) {
    if (std::ranges::count(stored_names, name) != 1) return std::nullopt;
    ids.push_back(std::ranges::find(stored_names, name) - stored_names.begin());
  }
  return ids;
}

// For a checkpoint with one class more or fewer than the dataset.
std::string cure_for_count(const DatasetOptions& options, const DatasetInfo& dataset,
                           int stored_classes) {
  const std::optional<int> offset = labels_offset_for(stored_classes, options, dataset);
  if (!offset) return kCheckTheFlags;
  return fmt::format("If the {}'s class 0 is an unused background, use --labels_offset={}",
                     stored_classes > dataset.num_classes ? "checkpoint" : "dataset", *offset);
}

}  // namespace

bool are_named(const Strings& names) {
  return std::ranges::any_of(
      names, [id = 0](const std::string& name) mutable { return name != std::to_string(id++); });
}

std::optional<int> labels_offset_for(int classes, DatasetOptions options,
                                     const DatasetInfo& dataset) {
  if (std::abs(dataset.num_classes - classes) != 1) return std::nullopt;
  options.labels_offset += dataset.num_classes - classes;
  if (dataset.num_classes < classes) return options.labels_offset;

  // Only a class with no examples can be dropped, and each class folder has some.
  if (dataset.layout == kClassFoldersLayout) return std::nullopt;
  try {
    open_dataset(options);
  } catch (const Error&) {
    return std::nullopt;
  }
  return options.labels_offset;
}

ClassIds match_classes(const DatasetOptions& options, const DatasetInfo& dataset,
                       const Pretrained& pretrained, const Classifier& classifier, size_t head) {
  const Strings& names = dataset.names_of_head(head);
  const Strings& stored_names = pretrained.names_of_head(head);
  const bool can_compare = are_named(names) && are_named(stored_names);
  if (can_compare) {
    if (auto ids = ids_by_name(names, stored_names)) return {*ids, stored_names};
  }

  const int classes = static_cast<int>(names.size());
  const int stored_classes = classifier.classes_of(head);
  const std::string of_head = for_head(classifier, head);
  const auto cure = [&] {
    const bool is_own_label = head == 0 && label_keys(options).front() == options.label_key;
    return is_own_label ? cure_for_count(options, dataset, stored_classes) : kCheckTheFlags;
  };
  // Matched by number, these two would put every label off by one.
  const bool lacks_background = stored_classes == 1001 && classes == 1000;
  if (classes > stored_classes || lacks_background) {
    fail("{} has {}{}, but the dataset has {}. {}", pretrained.checkpoint.prefix().string(),
         count_of(stored_classes, "class"), of_head, with_commas(classes), cure());
  }
  if (classes < stored_classes) {
    log_warning("The checkpoint has {}{} and the dataset {}, which are matched by number. {}",
                count_of(stored_classes, "class"), of_head, with_commas(classes), cure());
  } else if (can_compare && names != stored_names) {
    log_warning(
        "The dataset's class names{} are not the checkpoint's, so they are matched by number",
        of_head);
  }

  ClassIds ids{std::vector<int>(classes), names};
  std::iota(ids.of_label.begin(), ids.of_label.end(), 0);
  while (ids.names.size() < stored_classes) ids.names.push_back(std::to_string(ids.names.size()));
  return ids;
}

}  // namespace tic
