#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/example_history.h"
#include "io/checkpoints/checkpoint.h"
#include "models/pretrained/input_choices.h"
#include "run/flags/settings.h"
#include "run/options/options.h"

// What a train_dir, and its best/, say of the checkpoints in them: flags.txt, the class names and
// the history of examples. This is their one reader and writer, for every format version.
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

// The input that a run was given, or chose for itself.
InputChoices recorded_input(const RunRecord& record);

// How a run mapped the levels of its pictures. What is not known is unset.
LevelOptions recorded_levels(const RunRecord& record);

// Empty if the folder has none for this head.
std::vector<std::string> recorded_class_names(const fs::path& folder, const Model& model,
                                              size_t head);
fs::path class_names_file(const fs::path& folder, const Model& model, size_t head);

// What the run has trained on and held out. Nothing if it cannot be known. The dataset that is
// `present` only matters for version 1.
std::optional<ExampleHistory> recorded_history(const RunRecord& record,
                                               const DatasetOptions& present);

// Of any checkpoint: its run's, or the one that was exported with it. Empty if none is known.
ExampleHistory history_of_weights(const fs::path& prefix, const DatasetOptions& present);

// Why recorded_history gave nothing, and what to do: "the run in ... cannot tell which pictures
// ...".
std::string why_history_is_unknown(const RunRecord& record, const DatasetOptions& present);

// All that is stored beside a run's checkpoints.
struct RunDescription {
  RunRecord record;
  const Model* model = nullptr;
  std::string copy_of_model_file;
  ClassNames class_names;
  ExampleHistory history;
};

// Never writes over a dataset's own labels. Keeps a copy of a file that somebody else wrote.
void store(const RunDescription& run, const fs::path& folder);

// Neither harms somebody else's file of that name. An empty history is not stored.
void store_history(const ExampleHistory& history, const fs::path& folder);
void remove_history(const fs::path& folder);

// For a folder whose weights stay as they are: only what the run now knows of its data.
void store_data_of(const RunDescription& run, const fs::path& folder);

}  // namespace tic
