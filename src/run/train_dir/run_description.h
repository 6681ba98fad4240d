#pragma once

#include <string>

#include "data/datasets/example_history.h"
#include "models/model.h"
#include "run/train_dir/run_record.h"

namespace tic {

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

// For a folder whose weights stay as they are: only what the run now knows of its data.
void store_data_of(const RunDescription& run, const fs::path& folder);

}  // namespace tic
