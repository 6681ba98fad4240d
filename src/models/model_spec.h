#pragma once

#include <string>
#include <vector>

#include "base/image_size.h"
#include "data/image/preprocessing.h"
#include "data/pipeline/batch.h"
#include "models/model.h"

namespace tic {

// A model with its preprocessing, at one size: all that stands between a Batch and logits.
struct Classifier {
  const Model* model = nullptr;
  const Preprocessing* preprocessing = nullptr;  // With what the flags change in it.
  int classes = 0;
  int batch_size = 0;
  ImageSize image_size;
  int pixel_channels = 3;  // As decoded.
  bool grayscale = false;  // Whether the model sees one channel, however many there are.
  DType pixel_type = DType::kUint8;
  DType image_type = DType::kFloat32;  // Within the model. Logits are always float32.
  std::vector<int> other_classes;      // For each head of a model file after its first.

  // Those that give answers, and so no auxiliary one.
  size_t heads() const { return 1 + other_classes.size(); }
  int classes_of(size_t head) const { return head == 0 ? classes : other_classes[head - 1]; }
  int& classes_of(size_t head) { return head == 0 ? classes : other_classes[head - 1]; }
};

// Both are empty for a built-in model.
std::string head_name(const Classifier& classifier, size_t head);
std::string for_head(const Classifier& classifier, size_t head);  // " for StreamB", in messages.

// Of a model file: "StreamB, label group, 3 classes".
std::string describe_head(const Classifier& classifier, size_t head);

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
