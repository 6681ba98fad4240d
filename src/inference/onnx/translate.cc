#include "inference/onnx/translate.h"

#include <utility>

#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/pooling.h"
#include "inference/frozen/int8_weights.h"
#include "inference/onnx/builder.h"
#include "inference/onnx/detections.h"

namespace tic {
namespace {

constexpr const char* kInput = "images";
constexpr std::array kFiltersFirst = {3, 2, 0, 1};  // [filters, channels, height, width].

// Pads are spelled out, since auto_pad has nothing like kCentred and not every runtime takes it.
OnnxAttributes attributes_of(const Window& window, const Shape& images) {
  const auto [batch, channels, rows, columns] = window.sweep(images);
  return {
      {"kernel_shape", Shape{rows.window, columns.window}},
      {"strides", Shape{rows.stride, columns.stride}},
      {"pads", Shape{rows.padding, columns.padding, padding_after(rows), padding_after(columns)}}};
}

// Every value stays [batch, channels, height, width] up to the outputs, so only tokens are
// transposed.
class Translator {
 public:
  explicit Translator(const FrozenNetwork& network) : network_(network) {}

  OnnxModel translate(const std::optional<BoxDecoding>& decoding) && {
    for (const FrozenLayer& layer : network_.layers) {
      const OnnxName y = onnx_.activate(layer.activation, name_for(layer));
      names_.push_back(layer.range ? onnx_.round(y, int8_scale(*layer.range)) : y);
    }
    for (const auto& [name, layer] : network_.outputs) {
      const OnnxName rows = onnx_.add("Flatten", {names_[layer]}, {{"axis", kOnnxChannelAxis}});
      if (decoding) {
        add_detection_outputs(rows, *decoding, onnx_);
      } else {
        onnx_.output(name, rows, {network_.layers[layer].shape.back()});
      }
    }
    return std::move(model_);
  }

 private:
  // Adds what computes the layer's result, but for its activation.
  OnnxName name_for(const FrozenLayer& layer) {
    const Op& op = layer.op;
    if (op.as<Input>()) return images(layer.shape);
    const OnnxName x = names_[layer.inputs[0]];
    const Shape& shape = network_.input_of(layer).shape;
    if (layer.is_convolution()) return convolve(layer, x, shape);
    if (op.as<Affine>()) return scale_and_shift(layer, x);
    if (op.as<Add>()) return onnx_.add("Add", inputs(layer));
    if (op.is_any_of<Gate, Multiply>()) return onnx_.add("Mul", inputs(layer));
    if (op.as<Concat>()) return onnx_.add("Concat", inputs(layer), {{"axis", kOnnxChannelAxis}});
    if (const auto* pool = op.as<MaxPool>())
      return onnx_.add("MaxPool", {x}, attributes_of(pool->window, shape));
    if (const auto* pool = op.as<AvgPool>()) return average(x, pool->window, shape);
    if (const auto* lrn = op.as<LocalResponseNorm>()) return onnx_.response_norm(x, lrn->norm);
    if (op.as<LayerNorm>()) return onnx_.layer_norm(x, layer.weights.values<float>()[0]);
    if (const auto* attention = op.as<Attention>()) return onnx_.attention(x, *attention, shape);
    if (const auto* slice = op.as<SliceChannels>())
      return onnx_.slice(x, kOnnxChannelAxis, slice->first, slice->depth);
    if (const auto* pad = op.as<PadChannels>())
      return onnx_.pad_channels(x, pad->before, pad->after);
    if (op.as<Reshape>()) return onnx_.reshape(x, shape, layer.shape);
    fail("internal error: the op {} has no translation to ONNX", op.name());
  }

  OnnxName images(const Shape& shape) {
    model_.input = {kInput, {shape[3], shape[1], shape[2]}};
    return kInput;
  }

  OnnxName convolve(const FrozenLayer& layer, const OnnxName& x, const Shape& shape) {
    OnnxAttributes attributes = attributes_of(layer.window(), shape);
    if (layer.op.as<Depthwise>()) attributes["group"] = shape[3];
    const auto in_layout = [&](const Tensor& weights) {
      return reordered_weights(weights, layer, kFiltersFirst);
    };
    if (!network_.is_int8()) {
      return onnx_.add(
          "Conv",
          {x, onnx_.constant(in_layout(layer.weights), layer.name), onnx_.constant(layer.biases)},
          std::move(attributes));
    }
    const Int8Weights int8 = int8_weights(layer, network_.input_of(layer));
    const OnnxName weights = onnx_.dequantized(in_layout(int8.weights), int8.scales, layer.name);
    const OnnxName biases = onnx_.dequantized(int8.biases, int8.bias_scales);
    return onnx_.add("Conv", {x, weights, biases}, std::move(attributes));
  }

  OnnxName scale_and_shift(const FrozenLayer& affine, OnnxName x) {
    // ONNX Runtime makes an invalid graph of two roundings with nothing between them.
    const bool only_rounds =
        affine.range && affine.activation == kLinear && is_all(affine.biases, 0);
    if (only_rounds || !is_all(affine.weights, 1))
      x = onnx_.add("Mul", {x, along_channels(affine.weights)});
    return is_all(affine.biases, 0) ? x : onnx_.add("Add", {x, along_channels(affine.biases)});
  }

  OnnxName average(const OnnxName& x, const Window& window, const Shape& shape) {
    if (window.padding == kValid && window.size == Size{shape[1], shape[2]}) {
      return onnx_.add("GlobalAveragePool", {x});
    }
    OnnxAttributes attributes = attributes_of(window, shape);
    attributes["count_include_pad"] = int64_t{0};
    return onnx_.add("AveragePool", {x}, std::move(attributes));
  }

  OnnxName along_channels(const Tensor& values) {
    return onnx_.constant(values.view(0, floats({1, values.type().elements(), 1, 1})));
  }

  std::vector<OnnxName> inputs(const FrozenLayer& layer) const {
    std::vector<OnnxName> names;
    names.reserve(layer.inputs.size());
    for (const int input : layer.inputs) names.push_back(names_[input]);
    return names;
  }

  const FrozenNetwork& network_;
  std::vector<OnnxName> names_;  // Of each layer's output.
  OnnxModel model_;
  OnnxBuilder onnx_{model_};
};

}  // namespace

OnnxModel translate_to_onnx(const FrozenNetwork& network, const ModelMetadata& metadata) {
  OnnxModel model = Translator(network).translate(metadata.outputs.decoding);
  model.name = metadata.model_name;
  model.metadata = metadata_entries(metadata, network, "NCHW");
  return model;
}

}  // namespace tic
