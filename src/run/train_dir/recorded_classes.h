#pragma once

#include <string>
#include <vector>

#include "base/fs.h"
#include "models/model.h"

// The class names beside a checkpoint.
namespace tic {

// Empty if the folder has none for this head.
std::vector<std::string> recorded_class_names(const fs::path& folder, const Model& model,
                                              size_t head);
fs::path class_names_file(const fs::path& folder, const Model& model, size_t head);

}  // namespace tic
