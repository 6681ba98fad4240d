#include "models/model_spec.h"

#include "base/text.h"
#include "graph/ops/basic.h"
#include "graph/ops/image.h"

namespace tic {
namespace {

constexpr const char* kPixels = "pixels";
constexpr const char* kJitter = "jitter";

TensorType pixels_type(const Classifier& classifier) {
  return {classifier.pixel_type,
          classifier.image_size.of_batch(classifier.batch_size, classifier.pixel_channels)};
}

Value add_preprocessing(Graph& graph, const Classifier& classifier) {
  const Value pixels = graph.input(kPixels, pixels_type(classifier));
  const Value jitter = graph.input(kJitter, jitter_type(classifier.batch_size));

  const int channels = classifier.grayscale ? 1 : classifier.pixel_channels;
  ConvertPixels convert{classifier.preprocessing->scaling, channels};
  if (classifier.preprocessing->standardize) {
    const Value standardized = emit(Standardize{}, {emit(convert, {pixels, jitter}), jitter});
    return cast(standardized, classifier.image_type);
  }
  convert.dtype = classifier.image_type;
  return emit(convert, {pixels, jitter});
}

Heads add_model(const Scope& root, Value images, const Classifier& classifier) {
  const Model& model = *classifier.model;
  if (model.file == nullptr) return model.build(root, images, classifier.classes);
  std::vector<int> classes = classifier.other_classes;
  classes.insert(classes.begin(), classifier.classes);
  return model.file->build(root, images, classes);
}

}  // namespace

std::string head_name(const Classifier& classifier, size_t head) {
  return classifier.model->file != nullptr ? classifier.model->file->heads[head].name : "";
}

std::string for_head(const Classifier& classifier, size_t head) {
  return classifier.model->file != nullptr ? " for " + head_name(classifier, head) : "";
}

std::string describe_head(const Classifier& classifier, size_t head) {
  const ModelFile::Answer& answer = classifier.model->file->heads[head];
  return fmt::format("{}, {}, {}", answer.name,
                     answer.label.empty() ? "the dataset's own label" : "label " + answer.label,
                     count_of(classifier.classes_of(head), "class"));
}

Heads add_classifier(Network& network, const Classifier& classifier) {
  const Value images = add_preprocessing(network.graph, classifier);
  Heads heads = add_model(Scope(network), network.mixed(images), classifier);
  for (Head& head : heads) head.logits = cast(head.logits, DType::kFloat32);
  return heads;
}

NamedTensors image_inputs(const Batch& batch) {
  return {{kPixels, batch.images}, {kJitter, batch.jitter}};
}

std::vector<ModelVariable> variables_of(const Classifier& classifier) {
  Graph graph;
  Network network{graph};
  add_classifier(network, classifier);
  return network.variables;
}

size_t batch_bytes(const Classifier& classifier) { return pixels_type(classifier).bytes(); }

size_t waiting_batch_bytes(const Classifier& classifier) {
  return (1 + kStepsAhead) * batch_bytes(classifier);
}

}  // namespace tic
