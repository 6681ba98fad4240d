#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "run/options/options.h"

// The things that `inspect` describes.
namespace tic {

// One description, as text and as JSON.
struct Description {
  std::string text;
  nlohmann::ordered_json json;
  std::string failure;  // If set, the command ends with this error, once all is printed.
};

// Files with the same bytes, in the stored split and in the validation split beside it.
void add_duplicates(const DatasetOptions& options, Description& description);

// Reads and decodes every example, and those that were held out of it. `options` opened it.
Description describe_dataset(const Dataset& dataset, const DatasetOptions& options, int threads);

Description describe_checkpoint(const std::string& checkpoint_path);

// `data` gives the classes and channels. The options have their choices made.
Description describe_model(const InspectOptions& options, const DatasetInfo& data);
// Which of the model's variables the checkpoint has. Nothing, for one in PyTorch's names.
std::optional<Description> describe_fit(const InspectOptions& options, const DatasetInfo& data);
Description list_models(const DatasetInfo& data);

// Writes a sheet of the examples that such a run starts with.
Description write_preview(TrainOptions training, const std::string& file);

}  // namespace tic
