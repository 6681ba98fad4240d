#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/example_history.h"
#include "models/model_spec.h"

// A folder that timm.create_model("local-dir:FOLDER") loads: the weights, and a config.json.
namespace tic {

// Fails unless this is a model.safetensors, and writing its folder would harm nothing.
void check_timm_output(const fs::path& weights_file);

// Fails if timm has no such network, or cannot prepare its pictures alike.
void check_timm_has(const ModelSpec& spec);

// The history lets this program keep the weights from being scored on what they were trained on.
void write_for_timm(const ModelSpec& spec, const NamedTensors& variables,
                    const std::vector<std::string>& class_names, const ExampleHistory& history,
                    const fs::path& weights_file);

}  // namespace tic
