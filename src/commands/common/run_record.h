#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "commands/common/options.h"
#include "formats/checkpoint.h"
#include "pretrained/input_choices.h"

// flags.txt and labels.txt, which say what the checkpoints beside them were trained with.
namespace tic {

constexpr std::string_view kFlagsFileHeader =
    "# This run's flags, for --flagfile. Comments are flags that were not set.";

struct RunRecord {
  std::string flag_file;
  std::vector<std::string> class_names;
  int64_t examples;
  std::vector<std::vector<std::string>> other_class_names;  // For a model file's other heads.
};

// labels.txt for the first head, and labels.<name>.txt for a model file's others.
std::string labels_file_of(const Model& model, size_t head);

// Before a run resumes: refuses other classes, and logs each flag that has changed, and a dataset
// that has grown or shrunk.
void compare_with_stored(const RunRecord& record, const TrainOptions& options);

// Also stores a copy of any model file.
// Never writes over a dataset's own labels. Keeps a copy of a file that somebody else wrote.
void store(const RunRecord& record, const TrainOptions& options);

// The flag file beside a checkpoint, unless it is that of a run that only started from it.
std::optional<fs::path> flags_file_for(const CheckpointReader& checkpoint);
// For one that is not open yet. It is opened only if its name does not tell.
std::optional<fs::path> flags_file_for(const fs::path& prefix);

// Where the run in this folder is to end, if it has an end.
std::optional<int64_t> recorded_last_step(const fs::path& folder);

// What a checkpoint's run was given, or chose for itself. Nothing, unless it trained this model.
// An empty name stands for any.
std::optional<InputChoices> recorded_input(const CheckpointReader& checkpoint,
                                           std::string_view model_name);

}  // namespace tic
