#pragma once

#include <string>

#include "run/flags/settings.h"

// A pipeline config has two parts. Its model is read like a model file. The rest of it is flags.
namespace tic {

// Of a file, or of one that is built in.
std::string pipeline_config_text(const std::string& path);

enum class ConfigPart {
  kData,
  kDataAndSteps,
  kAll  // With the checkpoint to start from.
};

// Adds the flags that --pipeline_config_path stands for. They win over a recipe and over a run's
// record, and the user's own win over them.
Settings with_config_settings(const Settings& given, ConfigPart part);

// A --dataset_dir replaces the records and the label map that came with a weaker one. Files of the
// same names in the new folder take their places, and else its layout is detected.
void follow_dataset_dir(Settings& settings);

// Configs are published with placeholders and with paths in the cloud.
void require_configs_checkpoint(const Settings& settings);

}  // namespace tic
