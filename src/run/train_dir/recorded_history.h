#pragma once

#include <optional>
#include <string>

#include "data/datasets/example_history.h"
#include "run/train_dir/run_record.h"

// The history of examples beside a checkpoint.
namespace tic {

// What the run has trained on and held out. Nothing if it cannot be known. The dataset that is
// `present` only matters for version 1.
std::optional<ExampleHistory> recorded_history(const RunRecord& record,
                                               const DatasetOptions& present);

// Of any checkpoint: its run's, or the one that was exported with it. Empty if none is known.
ExampleHistory history_of_weights(const fs::path& prefix, const DatasetOptions& present);

// Why recorded_history gave nothing, and what to do: "the run in ... cannot tell which pictures
// ...".
std::string why_history_is_unknown(const RunRecord& record, const DatasetOptions& present);

// Neither harms somebody else's file of that name. An empty history is not stored.
void store_history(const ExampleHistory& history, const fs::path& folder);
void remove_history(const fs::path& folder);

}  // namespace tic
