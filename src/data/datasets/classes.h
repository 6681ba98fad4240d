#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace tic {

// What decided how many classes there are, and so the advice for a label out of range.
enum class ClassSource { kDatasetName, kLabelFile, kData };

// The min and max of some stored labels. Those outside [0, kMaxClasses) are ignored.
struct LabelRange {
  int64_t lowest = INT64_MAX;
  int64_t highest = 0;

  void add(int64_t label);
  bool runs_from_one_to(int64_t count) const { return lowest >= 1 && highest == count; }
};

// Of all splits, so that training and evaluation agree. The call may take minutes.
using FindLabelRange = std::function<LabelRange()>;

// A dataset's classes after --labels_offset. A "stored" label or name is one before the offset.
class Classes {
 public:
  Classes(const std::vector<std::string>& stored_names, ClassSource source, int labels_offset);

  int count() const { return static_cast<int>(names_.size()); }
  const std::vector<std::string>& names() const { return names_; }

  bool contains(int64_t stored) const { return stored >= offset_ && stored < offset_ + count(); }
  int64_t label(int64_t stored) const { return stored - offset_; }

  // Fails for a stored label that is out of range. `all` is the range of the split's labels.
  [[noreturn]] void refuse(int64_t stored, const std::string& location, LabelRange all = {}) const;

 private:
  std::string advice_for(int64_t stored, LabelRange all) const;

  std::vector<std::string> names_;
  ClassSource source_;
  int offset_;
};

// One for each number up to the greatest label.
Classes counted_classes(LabelRange labels, int labels_offset);

// From a label file. With --labels_offset=1, its N names may be those of the labels 1 to N.
Classes named_classes(std::vector<std::string> names, int labels_offset,
                      const FindLabelRange& find_range);

// From the folder's labels.txt, if it has one.
std::optional<std::vector<std::string>> read_class_names(const fs::path& folder);

// From the folder's <key>.labels.txt, as TFDS names it: with a hyphen for each slash of the key.
std::optional<std::vector<std::string>> read_names_for_key(const fs::path& folder, std::string key);

// "0", "1" and so on, for classes that have no names.
std::vector<std::string> numbered_names(int count);

// As tables spell a missing value, such as n/a.
bool marks_no_label(std::string_view text);

}  // namespace tic
