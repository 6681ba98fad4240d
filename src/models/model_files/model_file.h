#pragma once

#include <string>

#include "base/files.h"
#include "models/model.h"

// Users' own networks, in the format of docs/models.md. Errors begin "<file>, line N: ". Those
// that depend on the image size come when the model is built.
namespace tic {

Model read_model_file(const fs::path& file);
Model parse_model_file(const std::string& contents, const std::string& file_name);

}  // namespace tic
