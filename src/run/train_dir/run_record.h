#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "models/pretrained/input_choices.h"
#include "run/flags/settings.h"
#include "run/options/options.h"

// The flags.txt of a train_dir, and of its best/. This is its one reader and writer, for every
// format version.
namespace tic {

constexpr int kRunFormatVersion = 2;

// Enough to tell whether a run's data has changed.
struct DataSummary {
  std::optional<int64_t> examples;  // To train on.
  // Hashes of the examples with their labels. Zero if unknown.
  uint64_t training_id = 0;
  uint64_t validation_id = 0;
  int64_t since_step = 0;    // At which either last changed.
  bool has_history = false;  // Whether the run knows its examples one by one.
};

struct RunRecord {
  fs::path folder;
  int format_version = kRunFormatVersion;  // Zero for a flags.txt that a user wrote.
  Settings set;                            // Each flag that has a value, defaults included.
  Settings chosen;                         // What the run chose for the others.
  std::string recipe;                      // That it began with.
  bool has_unknown_recipe = false;         // As it began in a version that recorded none.
  std::string precision;                   // Of its last job. Format version 1 has none.
  int folds = 0;                           // Of the cross-validation that it is part of, if any.
  std::string model_identity;  // Of its model file, as the copy beside it may be edited.
  std::set<size_t> multi_label_heads;
  DataSummary data;
  std::vector<std::string> earlier_flags;  // A line for each resume that changed some.

  fs::path flags_file() const;
  std::string value_of(std::string_view flag) const;  // Set or chosen. Empty if neither.

  bool has_other_model_than(const RunRecord& later) const {
    return !model_identity.empty() && model_identity != later.model_identity;
  }

  // The very folder, or one of the same name, which is taken to be that, moved.
  bool may_be_its_dataset(const std::string& dataset_dir) const;
};

// Nothing if there is no flags.txt, or if that is another program's.
std::optional<RunRecord> record_in(const fs::path& folder);

// That of a checkpoint's folder, unless its run only started from this checkpoint.
std::optional<RunRecord> record_beside(const fs::path& prefix);

// Whether the folder has a flags.txt that this program wrote.
bool has_own_flags_file(const fs::path& folder);

std::string as_flags_file(const RunRecord& record);

// The input that a run was given, or chose for itself.
InputChoices recorded_input(const RunRecord& record);

// How a run mapped the levels of its pictures. What is not known is unset.
LevelOptions recorded_levels(const RunRecord& record);

}  // namespace tic
