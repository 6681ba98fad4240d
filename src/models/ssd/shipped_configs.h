#pragma once

#include <vector>

#include "models/model_files/shipped_models.h"

namespace tic {

// --pipeline_config_path=configs://NAME.config is configs/detectors/NAME.config.
const std::vector<ShippedModel>& shipped_configs();

}  // namespace tic
