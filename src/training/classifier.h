#pragma once

#include <vector>

#include "input/batch.h"
#include "input/preprocessing.h"
#include "models/model.h"

namespace tic {

// A model with its preprocessing, at one size: all that stands between a Batch and logits.
struct Classifier {
  const Model* model = nullptr;
  const Preprocessing* preprocessing = nullptr;
  int classes = 0;
  int batch_size = 0;
  int image_size = 0;
  int pixel_channels = 3;  // As decoded.
  bool grayscale = false;  // Whether the model sees one channel, however many there are.
  DType pixel_type = DType::kUint8;
  DType image_type = DType::kFloat32;  // Within the model. Logits are always float32.
};

// Adds the inputs that image_inputs gives, the preprocessing and the model.
Heads add_classifier(Network& network, const Classifier& classifier);
NamedTensors image_inputs(const Batch& batch);

std::vector<ModelVariable> variables_of(const Classifier& classifier);

// The steps for which batches are made ahead.
constexpr int kStepsAhead = 2;

size_t batch_bytes(const Classifier& classifier);

// The RAM that one clone's batches take: the one in use, and those made ahead.
size_t waiting_batch_bytes(const Classifier& classifier);

}  // namespace tic
