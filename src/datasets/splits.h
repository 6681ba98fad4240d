#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "datasets/open_dataset.h"

// The names of splits, and the choice of one.
namespace tic {

// Whether it is train, validation, val, valid or test.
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

// From "pets_<split>.tfrecord" to "pets_train.tfrecord".
std::string fill_in_split(std::string_view pattern, std::string_view split);

// Its text has the split that was wanted, the pattern that was tried, and what the folder holds.
class MissingSplit : public Error {
 public:
  MissingSplit(const DatasetOptions& options, std::string_view pattern, std::string_view advice);

  // Without the advice, which speaks of --dataset_split_name.
  std::string_view finding() const { return {what(), finding_length_}; }

 private:
  size_t finding_length_;
};

// As find_split, but fails if there is none.
std::string choose_split(const DatasetOptions& options, const std::vector<std::string>& existing,
                         std::string_view pattern);

// Holding a validation split out of loose pictures.

constexpr double kDefaultValidationFraction = 0.1;  // Of a set that has no splits of its own.

// A picture's own path decides, so that no seed, other picture or move of the folder changes it.
bool is_held_out(std::string_view path, double fraction);

// Fails unless there is a split train, and none for validation.
void require_room_for_hold_out(const std::vector<std::string>& existing);
void log_hold_out(int64_t held_out, int64_t total, double fraction);
[[noreturn]] void refuse_empty_hold_out(const std::string& place, const std::string& split,
                                        double fraction);

// As choose_split, with advice on --validation_fraction.
std::string choose_loose_split(const DatasetOptions& options,
                               const std::vector<std::string>& existing, std::string_view pattern,
                               double fraction);

}  // namespace tic
