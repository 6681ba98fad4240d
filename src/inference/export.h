#pragma once

#include <optional>
#include <string>

#include "run/options/options.h"

namespace tic {

struct ExportOptions {
  CommonOptions common;
  std::string checkpoint_path;
  std::string output_file;
  std::string labels_file;
  std::optional<double> moving_average_decay;
};

// Writes a checkpoint's model as an ONNX file, or for timm, by the ending of the output file.
void export_model(ExportOptions options);

}  // namespace tic
