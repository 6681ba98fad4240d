#pragma once

#include <string>
#include <vector>

#include "base/image_size.h"
#include "data/image/preprocessing.h"
#include "data/pipeline/batch.h"
#include "graph/passes/quantize.h"
#include "models/model.h"

namespace tic {

// What of a model runs. models/features.h says where it is cut.
enum class ModelPart {
  kWhole,
  kTrunk,  // Its one output is the features.
  kHeads,  // A Batch has features in place of pictures. Auxiliary heads are left out.
};

// A model with its preprocessing and its sizes: all that lies between a Batch and the heads'
// outputs.
struct ModelSpec {
  const Model* model = nullptr;
  const Preprocessing* preprocessing = nullptr;  // With what the flags change in it.
  std::vector<int> classes;                      // For each main head.
  int batch_size = 0;
  ImageSize image_size;
  int pixel_channels = 3;  // As decoded.
  bool grayscale = false;  // Whether the model sees one channel, however many there are.
  DType pixel_type = DType::kUint8;
  DType image_type = DType::kFloat32;  // Within the model. The outputs are always float32.
  std::vector<bool> multi_label;       // For each main head, or empty if none is.
  ModelPart part = ModelPart::kWhole;
  bool gives_embedding = false;  // Whether inference has that as a last output.
  bool is_int8 = false;          // Whether it rounds as its int8 file does.

  bool is_multi_label(size_t head) const { return !multi_label.empty() && multi_label[head]; }
  size_t heads() const { return classes.size(); }
  const Head& head(size_t index) const { return model->architecture.heads[index]; }
};

// " for StreamB", in messages. Empty for a built-in model.
std::string for_head(const ModelSpec& spec, size_t head);

// Of a model file: "StreamB, label group, 3 classes".
std::string describe_head(const ModelSpec& spec, size_t head);

// Adds the inputs that image_inputs feeds, and returns the images that the model takes.
Value add_preprocessing(Graph& graph, const ModelSpec& spec);
NamedTensors image_inputs(const Batch& batch);

// Returns the output of each head, auxiliary ones included.
Values add_model(Network& network, const ModelSpec& spec, Value images);

// add_preprocessing, and then add_model.
Values add_model(Network& network, const ModelSpec& spec);

// From the images that add_model took to its main heads' outputs.
Int8Span int8_span(const ModelSpec& spec, Value images, const Values& outputs);

// Of the whole model, whatever part runs.
std::vector<ModelVariable> variables_of(ModelSpec spec);

int64_t feature_depth(ModelSpec spec);

// Of a detector.
std::vector<formulas::Box> anchors_of(const ModelSpec& spec);

// Of Batch::images.
TensorType input_type(const ModelSpec& spec);

// The steps for which batches are prefetched.
constexpr int kPrefetchSteps = 2;

size_t batch_bytes(const ModelSpec& spec);

// The RAM that one clone's batches take: the one in use, and the prefetched ones.
size_t prefetched_batch_bytes(const ModelSpec& spec);

}  // namespace tic
