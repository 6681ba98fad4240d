#pragma once

#include <string>

#include "onnx/onnx_model.h"

namespace tic {

// Fails in a build that cannot serialize.
void require_onnx();

// The bytes of a .onnx file.
std::string serialize(const OnnxModel& model);

}  // namespace tic
