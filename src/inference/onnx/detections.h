#pragma once

#include "inference/export_metadata.h"
#include "inference/onnx/builder.h"

namespace tic {

// Adds what tasks/detection/post_processing does, from predictions [batch, values] on. The outputs
// have the Object Detection API's names and shapes: the best detections first, and then zeros.
void add_detection_outputs(const OnnxName& predictions, const BoxDecoding& decoding,
                           OnnxBuilder& onnx);

}  // namespace tic
