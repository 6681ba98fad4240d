#include "models/model_spec.h"

#include <algorithm>

#include "base/text.h"
#include "graph/ops/basic.h"
#include "graph/ops/image.h"
#include "models/features.h"
#include "models/ssd/detector.h"

namespace tic {
namespace {

constexpr const char* kPixels = "pixels";
constexpr const char* kJitter = "jitter";

Values build_part(const ModelSpec& spec, const Scope& root, Value input) {
  if (spec.part == ModelPart::kTrunk) return {build_features(*spec.model, root, input)};
  if (spec.part == ModelPart::kHeads)
    return build_on_features(*spec.model, root, input, spec.classes);
  return spec.model->architecture.build(root, input, spec.classes);
}

// What black and white become.
formulas::Interval range_of_images(const formulas::PixelScaling& scaling, int64_t channels) {
  formulas::Interval range;
  const auto add_channel = [&](float mean, float deviation) {
    range = {std::min(range.low, -mean / deviation),
             std::max(range.high, (255 - mean) / deviation)};
  };
  const auto& [mean, deviation] = scaling;
  if (channels == 1) {
    add_channel(gray_average(mean), gray_average(deviation));
    return range;
  }
  add_channel(mean.r, deviation.r);
  add_channel(mean.g, deviation.g);
  add_channel(mean.b, deviation.b);
  return range;
}

}  // namespace

Value add_preprocessing(Graph& graph, const ModelSpec& spec) {
  const Value pixels = graph.input(kPixels, input_type(spec));
  const Value jitter = graph.input(kJitter, jitter_type(spec.batch_size));

  if (spec.part == ModelPart::kHeads) return pixels;

  const int channels = spec.grayscale ? 1 : spec.pixel_channels;
  ConvertPixels convert{spec.preprocessing->scaling, channels};
  if (spec.preprocessing->standardize) {
    const Value standardized = emit(Standardize{}, {emit(convert, {pixels, jitter}), jitter});
    return cast(standardized, spec.image_type);
  }
  convert.dtype = spec.image_type;
  return emit(convert, {pixels, jitter});
}

std::string for_head(const ModelSpec& spec, size_t head) {
  const std::string& name = spec.head(head).name;
  return name.empty() ? "" : " for " + name;
}

std::string describe_head(const ModelSpec& spec, size_t head) {
  const std::string& key = spec.head(head).target_key;
  return fmt::format("{}, {}, {}", spec.head(head).name,
                     key.empty() ? "the dataset's own label" : "label " + key,
                     count_of(spec.classes[head], spec.is_multi_label(head) ? "tag" : "class"));
}

Values add_model(Network& network, const ModelSpec& spec, Value images) {
  Values outputs = build_part(spec, Scope(network), images);
  for (Value& output : outputs) output = cast(output, DType::kFloat32);
  return outputs;
}

Values add_model(Network& network, const ModelSpec& spec) {
  return add_model(network, spec, add_preprocessing(network.graph, spec));
}

Int8Span int8_span(const ModelSpec& spec, Value images, const Values& outputs) {
  if (spec.model->detector != nullptr) {
    fail_usage("int8 is not supported for a detector. Leave --quantize and --quantize_delay out");
  }
  Int8Span span{images.port};
  for (size_t head = 0; head < spec.heads(); ++head) span.outputs.push_back(outputs[head].port);
  if (!spec.preprocessing->standardize) {
    span.range_of_images = range_of_images(spec.preprocessing->scaling, images.depth());
  }
  return span;
}

NamedTensors image_inputs(const Batch& batch) {
  return {{kPixels, batch.images}, {kJitter, batch.jitter}};
}

std::vector<ModelVariable> variables_of(ModelSpec spec) {
  spec.part = ModelPart::kWhole;
  Graph graph;
  Network network{graph};
  add_model(network, spec);
  return network.variables;
}

std::vector<formulas::Box> anchors_of(const ModelSpec& spec) {
  return make_anchors(spec.model->detector->anchor_shapes, spec.image_size);
}

int64_t feature_depth(ModelSpec spec) {
  spec.part = ModelPart::kTrunk;
  Graph graph;
  Network network{graph};
  return add_model(network, spec).front().depth();
}

TensorType input_type(const ModelSpec& spec) {
  if (spec.part == ModelPart::kHeads) return floats({spec.batch_size, 1, 1, feature_depth(spec)});
  return {spec.pixel_type, spec.image_size.of_batch(spec.batch_size, spec.pixel_channels)};
}

size_t batch_bytes(const ModelSpec& spec) { return input_type(spec).bytes(); }

size_t prefetched_batch_bytes(const ModelSpec& spec) {
  return (1 + kPrefetchSteps) * batch_bytes(spec);
}

}  // namespace tic
