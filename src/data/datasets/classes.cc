#include "data/datasets/classes.h"

#include <algorithm>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "io/text/labels.h"

namespace tic {

void LabelRange::add(int64_t label) {
  if (label < 0 || label >= kMaxClasses) return;
  lowest = std::min(lowest, label);
  highest = std::max(highest, label);
}

Classes::Classes(const std::vector<std::string>& stored_names, ClassSource source,
                 int labels_offset)
    : source_(source), offset_(labels_offset) {
  const int stored_count = static_cast<int>(stored_names.size());
  if (offset_ >= stored_count) {
    fail("--labels_offset={} leaves none of the dataset's {}. Lower it", offset_,
         count_of(stored_count, "class"));
  }
  if (stored_count - offset_ > kMaxClasses) {
    fail("the dataset has {}, and the limit is {}. Check --dataset_dir and --labels_offset",
         count_of(stored_count - offset_, "class"), with_commas(kMaxClasses));
  }
  // A negative offset puts unused classes in front, as ImageNet's background class is.
  for (int stored = offset_; stored < stored_count; ++stored) {
    names_.push_back(stored < 0 ? std::to_string(label(stored)) : stored_names[stored]);
  }
}

void Classes::refuse(int64_t stored, const std::string& location, LabelRange all) const {
  fail("{}: the label is {}, but with {} and --labels_offset={} it must be from {} to {}. {}",
       location, stored, count_of(count(), "class"), offset_, offset_, offset_ + count() - 1,
       advice_for(stored, all));
}

std::string Classes::advice_for(int64_t stored, LabelRange all) const {
  if (stored >= 0 && stored < offset_) {
    return fmt::format(
        "Lower --labels_offset to {}: it can drop only classes that have no examples. Fine-tuning "
        "makes a new head for any number of classes",
        stored);
  }
  if (stored < 0 || stored >= kMaxClasses) return "Give the example a real class, or remove it";
  const bool is_named_set = source_ == ClassSource::kDatasetName;
  if (offset_ <= 0 && all.runs_from_one_to(offset_ + count())) {
    return fmt::format(
        "The labels run from {} to {}, so the set seems to be numbered from 1. {}", all.lowest,
        all.highest,
        is_named_set ? "Drop --dataset_name, and use --labels_offset=1" : "Use --labels_offset=1");
  }
  return is_named_set ? "Drop --dataset_name, so that the classes are counted from the data"
                      : "Add the missing classes to labels.txt";
}

Classes counted_classes(LabelRange labels, int labels_offset) {
  if (labels.lowest == 1 && labels.highest > 1 && labels_offset == 0) {
    log_info(
        "The labels run from 1 to {}, so the set seems to be numbered from 1, and class 0 has no "
        "examples. --labels_offset=1 leaves it out",
        labels.highest);
  }
  return {numbered_names(static_cast<int>(labels.highest) + 1), ClassSource::kData, labels_offset};
}

Classes named_classes(std::vector<std::string> names, int labels_offset,
                      const FindLabelRange& find_range) {
  // ImageNet's file names its class 0, which spares reading its training set to evaluate.
  const bool may_lack_class_0 = labels_offset == 1 && to_lower(names.front()) != "background";
  if (may_lack_class_0 && find_range().runs_from_one_to(std::ssize(names))) {
    names.insert(names.begin(), "0");
  }
  return {names, ClassSource::kLabelFile, labels_offset};
}

std::optional<std::vector<std::string>> read_class_names(const fs::path& folder) {
  const fs::path file = folder / kLabelsFile;
  if (!is_file(file)) return std::nullopt;
  return read_labels(file);
}

std::optional<std::vector<std::string>> read_names_for_key(const fs::path& folder,
                                                           std::string key) {
  std::ranges::replace(key, '/', '-');
  const fs::path file = folder / fmt::format("{}.{}", key, kLabelsFile);
  if (!is_file(file)) return std::nullopt;
  return read_labels(file);
}

std::vector<std::string> numbered_names(int count) {
  std::vector<std::string> names(count);
  for (int id = 0; id < count; ++id) names[id] = std::to_string(id);
  return names;
}

bool marks_no_label(std::string_view text) {
  constexpr std::string_view kMarks[] = {"n/a", "na", "<na>", "nan", "null", "?"};
  return std::ranges::count(kMarks, to_lower(text)) > 0;
}

}  // namespace tic
