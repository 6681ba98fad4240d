#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

// The names of splits, and the choice of one.
namespace tic {

// Whether the name is train, validation, val, valid or test.
bool is_usual_split(std::string_view name);

// "train", "validation" or "test", for any usual spelling in any case. Empty for other text.
std::string_view split_called(std::string_view text);

template <typename Contents>
std::vector<std::string> split_names(const std::map<std::string, Contents>& splits) {
  std::vector<std::string> names;
  names.reserve(splits.size());
  for (const auto& [name, contents] : splits) names.push_back(name);
  return names;
}

// The existing split that `wanted` means. The three spellings of validation stand for each other,
// and an empty name means test, else validation.
std::optional<std::string> find_split(std::string_view wanted,
                                      const std::vector<std::string>& existing);

// Whether a split's name has wildcards, and so chooses TFRecord files.
inline bool is_shard_pattern(std::string_view split) {
  return split.find_first_of("*?[") != std::string_view::npos;
}

// From "pets_<split>.tfrecord" to "pets_train.tfrecord".
std::string fill_in_split(std::string_view pattern, std::string_view split);

// A folder holds none of the layouts, as opposed to a broken dataset.
class MissingDataset : public Error {
 public:
  explicit MissingDataset(const std::string& message) : Error(ExitStatus::kFailed, message) {}
};

// Its text has the split that was wanted, the pattern that was tried, and what the folder holds.
class MissingSplit : public Error {
 public:
  MissingSplit(const DatasetOptions& options, std::string_view pattern, std::string_view advice);

  // Without the advice, which speaks of --dataset_split_name.
  std::string_view finding() const { return {what(), finding_length_}; }

 private:
  size_t finding_length_;
};

// The stored split that the options mean, and what DatasetInfo says of the others.
struct SplitChoice {
  std::string split;
  std::vector<std::string> stored_splits;
  double hold_out_fraction = 0;

  void describe_in(DatasetInfo& info) const;
};

// As find_split, but train stands in for a validation split that is to be held out of it. Fails if
// there is no such split. `is_unsplit` is for loose pictures whose owner made no splits, and which
// are all called train.
SplitChoice choose_split(const DatasetOptions& options, const std::vector<std::string>& existing,
                         std::string_view pattern, bool is_unsplit = false);

}  // namespace tic
